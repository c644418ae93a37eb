"""skore's five-fold report, with all its checks and its HTML: `TABLE classifier|regressor`, or `TABLE PIPELINE`.

A third argument is the most seconds that it is given.
"""

import os
import sys
import threading
from pathlib import Path

import pandas as pd
import skore

from benchmarks.speed.contenders import pipelines

alarm = threading.Timer(float(sys.argv[3]), os._exit, [0])
alarm.daemon = True
alarm.start()
X = pd.read_csv(sys.argv[1])
y = X.pop("y")
if hasattr(pipelines, sys.argv[2]):
    model = getattr(pipelines, sys.argv[2])()
else:
    # skore's time grows with the columns, so it is spared one-hot ones.
    model = getattr(pipelines, f"xgboost_{sys.argv[2]}")()[-1].set_params(enable_categorical=True)
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude=["number", "bool"]), "category"))
report = skore.evaluate(model, X, y, splitter=5)
Path("report.html").write_text(report.checks.summarize()._repr_html_() + report._repr_html_())
