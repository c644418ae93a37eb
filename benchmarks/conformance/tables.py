"""One small table of customers, in the shapes that different models take."""

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, ShuffleSplit

ROWS = 360
TRAINING_ROWS = 240
NUMBERS = ["tenure", "monthly charges", "calls", "usage"]
TEXT = ["plan", "branch"]
COLUMNS = {
    "numbers": NUMBERS,
    "gaps": [*NUMBERS, "income"],
    "mixed": [*NUMBERS, "income", "autopay", *TEXT],
    "categories": [*NUMBERS, "income", *TEXT, "tier"],
    "notes": [*NUMBERS, "notes"],
}
FOLDS = KFold(3, shuffle=True, random_state=0)
DRAWS = ShuffleSplit(3, test_size=0.3, random_state=0)
"""Its training rows come in no order, which matters to a model that samples them."""
WORDS = ["late", "bill", "again", "cancel", "thanks", "great", "slow", "router", "price", "moved"]


def customers(shape: str, target: str) -> tuple[pd.DataFrame, pd.Series, np.ndarray]:
    """Columns, target and weights. The text is padded and the codes have leading zeros, as in real exports."""
    rng = np.random.default_rng(0)
    plan = rng.integers(3, size=ROWS)
    branch = rng.integers(4, size=ROWS)
    frame = pd.DataFrame(
        {
            "tenure": rng.gamma(4, 0.5, ROWS).round(4),
            "monthly charges": rng.gamma(6, 0.4, ROWS).round(4),
            "calls": rng.poisson(1, ROWS),
            "usage": (rng.exponential(1, ROWS) * (rng.random(ROWS) < 0.5)).round(4),
            "income": np.where(rng.random(ROWS) < 0.15, np.nan, rng.normal(size=ROWS).round(4)),
            "autopay": rng.random(ROWS) < 0.4,
            "plan": np.array([" basic", " plus", " pro"])[plan],
            "branch": np.array(["01", "02", "07", "10"])[branch],
            "tier": rng.choice([10, 20, 30], ROWS),
            "notes": [" ".join(rng.choice(WORDS, 6)) for _ in range(ROWS)],
        }
    )
    risk = 0.9 * frame["monthly charges"] - frame.tenure + 0.6 * frame.calls - 0.8 * (frame.usage > 0)
    risk += 0.7 * (plan == 0) - 0.9 * (branch == 1) + 0.6 * frame.notes.str.contains("cancel")
    noisy = risk + rng.logistic(scale=0.7, size=ROWS)
    targets = {
        "binary": (noisy > 1.3).astype(int),
        "named": np.where(noisy > 1.3, "left", "stayed"),
        "multiclass": np.digitize(noisy, [-0.2, 1.5]),
        "graded": np.array(["low", "mid", "high"])[np.digitize(noisy, [-0.2, 1.5])],
        "regression": (20 + 2 * noisy).round(3),
        "counts": rng.poisson(np.exp(0.4 * risk)),
    }
    X = frame[COLUMNS[shape]]
    return as_typed(X, shape), pd.Series(targets[target], name="y"), rng.integers(1, 40, ROWS).astype(float)


def as_typed(X: pd.DataFrame, shape: str) -> pd.DataFrame:
    return X.astype(dict.fromkeys([*TEXT, "tier"], "category")) if shape == "categories" else X
