"""The Python call on a Parquet table, with the built-in models or with an RBF SVM, which is slow."""

import sys

import pandas as pd

import auditkit
from benchmarks.speed.contenders.slow import svm

auditkit.audit(svm() if sys.argv[2:] else None, pd.read_parquet(sys.argv[1]), "y").write("audit")
