"""FLAML's XGBoost search for 60 seconds. Prints its score on fresh rows, and when it found the winner."""

import sys

import flaml
import pandas as pd
from sklearn.metrics import r2_score, roc_auc_score

train, fresh = (pd.read_parquet(path) for path in sys.argv[1:3])
binary = train.y.nunique() == 2
search = flaml.AutoML()
search.fit(
    train.drop(columns="y"), train.y, task="classification" if binary else "regression",
    metric="roc_auc" if binary else "r2", estimator_list=["xgboost"], time_budget=60, seed=0, verbose=0,
)  # fmt: skip
X = fresh.drop(columns="y")
score = roc_auc_score(fresh.y, search.predict_proba(X)[:, 1]) if binary else r2_score(fresh.y, search.predict(X))
print(score, search.time_to_find_best_model)
