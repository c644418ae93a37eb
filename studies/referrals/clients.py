"""Generated clients of a bank, and whether each referred a friend."""

import numpy as np
import pandas as pd


def clients(rows: int = 20_000, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    tenure, worth, knowledge, age = rng.standard_normal((4, rows))
    referred = rng.random(rows) < 0.3
    industry = rng.integers(40, size=rows)
    nationality = rng.choice(8, rows, p=[0.72, 0.1, 0.06, 0.04, 0.03, 0.02, 0.02, 0.01])
    logit = -1.9 + 0.85 * tenure + 0.66 * worth + 0.5 * knowledge + 0.38 * age + 0.62 * referred
    # A small effect on many rows, and a large effect on few.
    logit += np.linspace(-0.2, 0.2, 40)[industry] + 1.0 * (nationality == 6)
    return pd.DataFrame(
        {
            "tenure_months": np.round(np.exp(3.6 + 0.5 * tenure)),
            "net_worth": np.round(np.exp(11 + worth), -2),
            "financial_knowledge": np.clip(np.round(5.5 + 2 * knowledge), 1, 10),
            "birth_year": np.round(1978 - 12 * age),
            "was_referred": np.where(referred, "yes", "no"),
            "industry": [f"industry {number:02}" for number in industry],
            "nationality": [f"country {'ABCDEFGH'[number]}" for number in nationality],
            "channel": rng.choice(["branch", "web", "phone"], rows),
            "newsletter": rng.choice(["yes", "no"], rows),
            "logins": rng.poisson(6, rows),
            "support_calls": rng.poisson(1, rows),
            "products": rng.integers(1, 6, rows),
            "referred_a_friend": rng.random(rows) < 1 / (1 + np.exp(-logit)),
        }
    )
