"""Cross the models with the ways of giving them, and set each audit's headline against its owner's own call."""

import contextlib
import io
import json
import tempfile
import warnings
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd
import polars
import sklearn
import skops.io
from scipy import sparse
from sklearn.metrics import fbeta_score, get_scorer, make_scorer, mean_tweedie_deviance
from xgboost import XGBModel

import auditkit
from auditkit.cli import main
from benchmarks.conformance import tables
from benchmarks.conformance.models import MODELS, Entry

TOLERANCE = 1e-6
PART = "periods"
"""With no time column, this part of the battery fits only what the headline needs."""
TRAIN = np.arange(tables.TRAINING_ROWS)
TEST = np.arange(tables.TRAINING_ROWS, tables.ROWS)
FILES = ("csv", "parquet")
OWN_SCORERS = {
    "F2": make_scorer(fbeta_score, beta=2),
    "F2 of left": make_scorer(fbeta_score, beta=2, pos_label="left"),
    "Tweedie": make_scorer(mean_tweedie_deviance, power=1.5, greater_is_better=False),
}
SCORERS = {
    "binary": ("roc_auc", "neg_log_loss", "F2"),
    "named": ("roc_auc", "balanced_accuracy", "F2 of left"),
    "multiclass": ("roc_auc_ovr", "neg_log_loss", "f1_macro"),
    "graded": ("roc_auc_ovr", "neg_log_loss", "accuracy"),
    "regression": ("r2", "neg_mean_absolute_error", "neg_root_mean_squared_log_error"),
    "counts": ("r2", "neg_mean_poisson_deviance", "Tweedie"),
}


class Case(NamedTuple):
    model: str
    fitted: bool
    weighted: bool
    scorer: str
    given_as: str


def all_cases() -> list[Case]:
    cases = []
    for name, entry in MODELS.items():
        arrays = ("numpy", "sparse") if entry.shape in ("numbers", "gaps") else ()
        ways = ["pandas", "polars", *arrays, *FILES]
        if name == "LightGBM, categories":
            # LightGBM ends the process when it is given polars categories.
            ways.remove("polars")
        for fitted, weighted, scorer, way in product((False, True), (False, True), SCORERS[entry.target], ways):
            # A file cannot name a scorer object, and an unfitted model that stops early has no call of its own.
            if not (way in FILES and scorer in OWN_SCORERS) and (fitted or entry.stopping is None):
                cases.append(Case(name, fitted, weighted, scorer, way))
    return cases


def _rows(X: pd.DataFrame, rows: np.ndarray, way: str) -> Any:
    part = X.iloc[rows]
    if way in ("numpy", "sparse"):
        cells = np.ascontiguousarray(part.to_numpy(float))
        return sparse.csr_matrix(cells) if way == "sparse" else cells
    if way == "polars":
        return polars.from_pandas(X)[rows.tolist()]
    return part


def _splitter(case: Case) -> str:
    return "FOLDS" if case.weighted else "DRAWS"


def fit(entry: Entry, X: Any, y: pd.Series, weights: np.ndarray | None = None, watched: Any = None) -> Any:
    arguments = {} if weights is None else {entry.weight: weights}
    if entry.stopping is not None:
        arguments |= {"eval_set": [watched], **entry.stopping}
    if weights is None or not entry.routed:
        return entry.make().fit(X, y, **arguments)
    with sklearn.config_context(enable_metadata_routing=True):
        model = entry.make()
        model.estimator.set_fit_request(sample_weight=True)
        if hasattr(model, "scoring"):
            model.scoring = get_scorer(model.scoring).set_score_request(sample_weight=True)
        return model.fit(X, y, **arguments)


def _own_call(case: Case, X: pd.DataFrame, y: pd.Series, weights: np.ndarray) -> tuple[Any, float]:
    """The model to hand over, and what its owner measures."""
    entry = MODELS[case.model]
    scorer = OWN_SCORERS.get(case.scorer) or get_scorer(case.scorer)

    def scored(train: np.ndarray, test: np.ndarray, weigh_test: bool) -> tuple[Any, float]:
        held_out = _rows(X, test, case.given_as), y.iloc[test]
        model = fit(
            entry, _rows(X, train, case.given_as), y.iloc[train], weights[train] if case.weighted else None, held_out
        )
        return model, scorer(model, *held_out, **({"sample_weight": weights[test]} if weigh_test else {}))

    if case.fitted:
        # In Python, weights given as an array cover the training rows alone.
        return scored(TRAIN, TEST, case.weighted and case.given_as in FILES)
    if case.given_as == "parquet":
        X = pd.read_parquet(io.BytesIO(X.to_parquet()))
    if case.given_as == "csv":
        X = pd.read_csv(io.StringIO(X.to_csv(index=False)), dtype={"branch": str})
        X = X.astype(dict.fromkeys(tables.TEXT, "category")) if entry.shape == "categories" else X
    folds = getattr(tables, _splitter(case)).split(TRAIN)
    return entry.make(), float(np.mean([scored(train, test, case.weighted)[1] for train, test in folds]))


def _in_python(case: Case, model: Any, X: pd.DataFrame, y: pd.Series, weights: np.ndarray) -> dict[str, Any]:
    audit = auditkit.audit(
        model,
        _rows(X, TRAIN, case.given_as),
        y.iloc[TRAIN],
        test=(_rows(X, TEST, case.given_as), y.iloc[TEST]) if case.fitted else None,
        cv=getattr(tables, _splitter(case)),
        sample_weight=weights[TRAIN] if case.weighted else None,
        scoring=OWN_SCORERS.get(case.scorer, case.scorer),
        only=[PART],
        n_jobs=1,
        cache=False,
    )
    return audit.results.model_dump()


def _saved(case: Case, model: Any, folder: Path) -> Path:
    """Beside a CSV, in its library's own format if it has one, or else as a pickle. Beside Parquet, with skops."""
    if case.fitted and case.given_as == "csv" and hasattr(model, "save_model"):
        file = folder / ("model.json" if isinstance(model, XGBModel) else "model.cbm")
        model.save_model(str(file))
    elif case.given_as == "parquet" and "CatBoost" not in case.model and not MODELS[case.model].routed:
        # skops cannot store CatBoost, nor a request for metadata.
        skops.io.dump(model, file := folder / "model.skops")
    else:
        joblib.dump(model, file := folder / "model.joblib")
    return file


def _on_the_command_line(case: Case, model: Any, X: pd.DataFrame, y: pd.Series, weights: np.ndarray) -> dict[str, Any]:
    table = X.assign(y=y, w=weights) if case.weighted else X.assign(y=y)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part, rows in (("train", TRAIN), ("test", TEST)):
            getattr(table.iloc[rows], f"to_{case.given_as}")(folder / f"{part}.{case.given_as}", index=False)
        study = {
            "data": f"train.{case.given_as}",
            "test": f"test.{case.given_as}" if case.fitted else None,
            "target": "y",
            "weight": "w" if case.weighted else None,
            "categorical": ["branch"] if "branch" in X and not case.fitted else [],
            "model": _saved(case, model, folder).name,
            "metric": case.scorer,
            "split": {"splitter": f"{tables.__name__}:{_splitter(case)}"},
        }
        (folder / "study.yml").write_text(json.dumps({key: value for key, value in study.items() if value}))
        flags = ["--only", PART, "--format", "md", "--n-jobs", "1", "--no-cache", "--allow-pickle"]
        said = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
        with contextlib.redirect_stderr(said), contextlib.redirect_stdout(said):
            try:
                main(["run", name, "--out", str(folder / "audit"), *flags])
            except SystemExit as stop:
                status = stop.code
        said.seek(0)
        message = said.read()
        if "stopped on an unexpected" in message:
            raise RuntimeError(message)
        if status == 2:
            raise auditkit.InputError(message.partition("Error: ")[2])
        return json.loads((folder / "audit" / "results.json").read_text(encoding="utf-8"))


def outcome(*arguments: Any) -> tuple[str, str]:
    """What became of a case, and why.

    `equal` and `differs` compare with the owner's call. Where that call fails too, the audit must refuse
    (`refused alike`), or say what it did for the model (`helped`).
    """
    case = Case(*arguments)
    entry = MODELS[case.model]
    data = tables.customers(entry.shape, entry.target)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            model, expected = _own_call(case, *data)
        except Exception as error:
            if case.fitted:
                return "no such model", type(error).__name__
            model, expected = entry.make(), None
        try:
            results = (_on_the_command_line if case.given_as in FILES else _in_python)(case, model, *data)
        except auditkit.InputError as refusal:
            return "refused alike" if expected is None else "refused", str(refusal)
    if expected is None:
        return "helped", ", ".join(results["model"]["adaptations"])
    headline = results["headline"]["value"]
    return ("equal", "") if abs(headline - expected) <= TOLERANCE else ("differs", f"{headline} for {expected}")
