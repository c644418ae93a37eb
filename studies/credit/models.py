"""A points scorecard, and the boosted trees that might replace it."""

from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder
from xgboost import XGBClassifier

MONTHS_LATE = ["PAY_0", "PAY_2", "PAY_3"]
AMOUNTS = ["LIMIT_BAL", "BILL_AMT1", "PAY_AMT1", "PAY_AMT2"]


def scorecard():
    """Each band of a few characteristics earns points, and the points add up to the log-odds of default."""
    bands = make_column_transformer(
        (OneHotEncoder(min_frequency=0.01, handle_unknown="infrequent_if_exist"), MONTHS_LATE),
        (KBinsDiscretizer(n_bins=4), AMOUNTS),
    )
    return make_pipeline(bands, LogisticRegression(max_iter=300))


def boosted_trees():
    """Being later with a payment never lowers the risk, and a higher limit or repayment never raises it."""
    directions = {"PAY_0": 1, "PAY_2": 1, "PAY_3": 1, "LIMIT_BAL": -1, "PAY_AMT1": -1}
    return XGBClassifier(
        n_estimators=80,
        max_depth=4,
        learning_rate=0.08,
        min_child_weight=20,
        max_bin=64,
        monotone_constraints=directions,
    )
