"""One XGBoost fit on one thread, with nothing of ours. Prints its seconds."""

import time

import xgboost
from sklearn.datasets import make_classification

X, y = make_classification(100_000, 30, random_state=0)
start = time.perf_counter()
xgboost.XGBClassifier(n_estimators=500, n_jobs=1).fit(X, y)
print(time.perf_counter() - start)
