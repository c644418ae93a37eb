"""A study's candidate as a recipe: its steps are fitted on the training rows of each fold, then its model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xgboost
from sklearn import ensemble, linear_model, svm
from sklearn.pipeline import make_pipeline
from sklearn.utils.class_weight import compute_sample_weight

from auditkit import compat
from auditkit.data.digest import digest
from auditkit.data.task import Task
from auditkit.errors import InputError, suggest
from auditkit.models.anatomy import weighs_classes
from auditkit.models.feed import Feed
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Model, Recipe
from auditkit.models.spaces import space_for
from auditkit.models.steps import TAKES_GAPS, build_step, encoding
from auditkit.models.supplied import SuppliedModel
from auditkit.stats.arrays import Array
from auditkit.study import Study
from auditkit.study.candidates import ENCODERS, SAMPLERS, CandidateSpec, Step

TREES = ("random_forest", "gradient_boosting", "xgboost")


def _estimator(model: str, task: Task) -> Any:
    if model in ("ridge", "lasso", "elastic_net") and task.classifies:
        ratio = {"ridge": 0.0, "lasso": 1.0, "elastic_net": 0.5}[model]
        return linear_model.LogisticRegression(
            solver="saga" if ratio else "lbfgs", max_iter=300, tol=1e-3, **compat.logistic_penalty(ratio)
        )
    if task.classifies:
        return {
            "random_forest": ensemble.RandomForestClassifier(),
            "gradient_boosting": ensemble.HistGradientBoostingClassifier(early_stopping=False),
            "xgboost": xgboost.XGBClassifier(n_jobs=1),
            "svm": svm.SVC(),
        }[model]
    return {
        "ridge": linear_model.Ridge(),
        "lasso": linear_model.Lasso(alpha=0.01),
        "elastic_net": linear_model.ElasticNet(alpha=0.01),
        "random_forest": ensemble.RandomForestRegressor(max_features=0.33),
        "gradient_boosting": ensemble.HistGradientBoostingRegressor(early_stopping=False),
        "xgboost": xgboost.XGBRegressor(n_jobs=1),
        "svm": svm.SVR(),
    }[model]


def in_order(spec: CandidateSpec) -> tuple[Step, ...]:
    """The steps after encoding, with medians filled in before the first that cannot take a gap."""
    steps = [step for step in spec.steps if step.step not in (*ENCODERS, "cap", "class_weight")]
    strict = next((place for place, step in enumerate(steps) if step.step not in TAKES_GAPS), len(steps))
    if not any(step.step == "impute" for step in steps[:strict]) and (strict < len(steps) or spec.model not in TREES):
        steps.insert(strict, Step(step="impute"))
    return tuple(steps)


@dataclass(frozen=True, eq=False)
class _Prepared:
    matrix: Array
    y: Array
    transformers: list[Any]
    shapes: list[tuple[int, ...]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Staged(Recipe):
    spec: CandidateSpec

    @property
    def settings(self) -> dict[str, Any]:
        return {**self.spec.params, **self.params}

    @property
    def rebalances(self) -> bool:
        weighted = any(step.step == "class_weight" for step in self.spec.steps)
        return weighted or self.spec.resamples or weighs_classes(self.settings)

    def fingerprint(self, train: Batch) -> str:
        return digest(self.spec.model, self.spec.steps, sorted(self.settings.items()), self.seed)

    def _prepare(self, train: Batch, y: Array) -> _Prepared:
        task = train.table.task
        categorical = np.array([levels is not None for levels in train.preparation.levels])
        transformers = [encoding(self.spec.steps, categorical, task, self.seed)]
        matrix = np.asarray(transformers[0].fit_transform(train.coded(train.preparation), y), dtype=float)
        shapes = [matrix.shape]
        for step in in_order(self.spec):
            made = build_step(step, matrix, y, task, self.seed)
            if step.step in SAMPLERS:
                matrix, y = made.fit_resample(matrix, y)
            elif made is not None:
                matrix = made.fit_transform(matrix, y)
                transformers.append(made)
            shapes.append(matrix.shape)
        return _Prepared(matrix, y, transformers, shapes)

    def fit(self, train: Batch) -> Model:
        task = train.table.task
        present, y = np.unique(train.y, return_inverse=True) if task.classifies else (np.array([]), train.y)
        # The trials of a search differ only in the model, so they share the steps.
        key = (repr(self.spec.steps), repr(in_order(self.spec)), self.seed)
        prepared = train.form(key, lambda: self._prepare(train, y))
        estimator = _estimator(self.spec.model, task)
        weights = train.weights
        if "random_state" in estimator.get_params():
            estimator.set_params(random_state=self.seed)
        if any(step.step == "class_weight" for step in self.spec.steps):
            weights = compute_sample_weight("balanced", prepared.y) * (1 if weights is None else weights)
        estimator.set_params(**self.settings).fit(prepared.matrix, prepared.y, sample_weight=weights)
        feed = Feed(train.names, "coded", train.preparation)
        return SuppliedModel(make_pipeline(*prepared.transformers, estimator), feed, present, task, prepared.shapes)


def _suits(step: Step, task: Task) -> bool:
    if step.step == "woe_encode":
        return task.name == "binary"
    return task.classifies or step.step not in (*SAMPLERS, "class_weight")


def staged(spec: CandidateSpec, study: Study, task: Task) -> Staged:
    """The recipe of a candidate, refused here if it does not suit the task."""
    where = f"The candidate {spec.name!r}"
    estimator = _estimator(spec.model, task)
    for step in spec.steps:
        if not _suits(step, task):
            raise InputError(
                f"{where} has the step {step.step}, which does not apply to a {task.name} task. Remove it."
            )
    asked = spec.space or (study.tuning.space if spec.tune else {})
    for name in (*spec.params, *asked):
        if name not in estimator.get_params():
            raise InputError(f"{where} has no parameter {name!r}. {suggest(name, estimator.get_params())}")
    known = {name: span for name, span in space_for(estimator).items() if name not in spec.params}
    return Staged(name=spec.name, spec=spec, seed=study.seed, space=asked or (known if spec.tune else {}))
