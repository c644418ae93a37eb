"""Generated insurance claims, with fraud in one patch of hours and amounts."""

import numpy as np
import pandas as pd


def claims(rows: int = 300, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    hour, amount = rng.uniform(0, 24, rows), rng.uniform(0.1, 10, rows)
    logit = 5 - 4 * np.hypot((hour - 2) / 4.5, (amount - 6) / 3)
    return pd.DataFrame({"hour": hour, "amount": amount, "fraud": rng.random(rows) < 1 / (1 + np.exp(-logit))})
