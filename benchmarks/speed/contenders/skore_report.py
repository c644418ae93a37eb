"""skore's five-fold report of Online Shoppers, with all its checks and its HTML."""

import sys
from pathlib import Path

import pandas as pd
import skore
import xgboost

table = pd.read_csv(sys.argv[1])
X, y = pd.get_dummies(table.drop(columns="Revenue"), dtype=float), table.Revenue.astype(int)
report = skore.evaluate(xgboost.XGBClassifier(n_estimators=200, max_depth=4, learning_rate=0.05), X, y, splitter=5)
Path("report.html").write_text(report.checks.summarize()._repr_html_() + report._repr_html_())
