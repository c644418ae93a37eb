"""A whole audit of each model: no check may fail on it."""

import tempfile
import warnings

import auditkit
from benchmarks.conformance import tables
from benchmarks.conformance.cases import SCORERS, TEST, TRAIN, fit
from benchmarks.conformance.models import MODELS


def failed_checks(name: str) -> list[str]:
    entry = MODELS[name]
    X, y, _ = tables.customers(entry.shape, entry.target)
    test = X.iloc[TEST], y.iloc[TEST]
    with warnings.catch_warnings(), tempfile.TemporaryDirectory() as folder:
        warnings.simplefilter("ignore")
        model = fit(entry, X.iloc[TRAIN], y.iloc[TRAIN], watched=test)
        # Counts are scored by a deviance, which some of the yardstick models cannot be.
        scoring = SCORERS["counts"][1] if entry.target == "counts" else None
        settings = {"cv": 3, "effort": "quick", "tuning": {"trials": 2}, "n_jobs": 1, "cache": False}
        audit = auditkit.audit(model, X.iloc[TRAIN], y.iloc[TRAIN], test=test, scoring=scoring, **settings)
        audit.write(folder, formats="md")
    sections = (*audit.results.checks, *audit.results.review)
    return [f"{check}: {section.reason}" for check, section in sections if section.status == "failed"]
