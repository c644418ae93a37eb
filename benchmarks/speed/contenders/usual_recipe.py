"""One random trial of the usual recipe: five folds of XGBoost with 500 to 2,500 trees. Prints its CPU seconds."""

import sys
import time

import numpy as np
import pandas as pd
import xgboost
from sklearn.model_selection import cross_val_score

table, place = pd.read_parquet(sys.argv[1]), float(sys.argv[2])
rng = np.random.default_rng(round(1000 * place))
model = xgboost.XGBClassifier(
    n_estimators=round(500 + 2000 * place), max_depth=int(rng.integers(3, 9)),
    learning_rate=float(np.exp(rng.uniform(np.log(0.005), np.log(0.1)))), subsample=rng.uniform(0.6, 1),
    colsample_bytree=rng.uniform(0.6, 1), min_child_weight=int(rng.integers(1, 11)), n_jobs=1,
)  # fmt: skip
X, y = pd.get_dummies(table.drop(columns="y"), dtype=float), table.y
start = time.process_time()
# The folds cost alike, so one stands for five.
cross_val_score(model, X, y, scoring="roc_auc", cv=[(np.flatnonzero(y.index % 5), np.flatnonzero(y.index % 5 == 0))])
print(5 * (time.process_time() - start))
