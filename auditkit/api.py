"""The Python interface."""

import copy
import html
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import LeaveOneOut, TimeSeriesSplit

from auditkit.checks.check import Check
from auditkit.data.frames import inputs_from_python
from auditkit.data.target import spell
from auditkit.engine.progress import showing
from auditkit.errors import FormatError, InputError, refusing_exit
from auditkit.io.folder import Folder
from auditkit.io.formats import DEFAULT, FILES, parse_formats
from auditkit.pipeline import Finished, Options, run_files, run_study
from auditkit.render.output import render, summary
from auditkit.results import Results, Verdict
from auditkit.results.provenance import Origin, input_files
from auditkit.results.records import Finding
from auditkit.results.summary import Headline
from auditkit.study import build_study
from auditkit.study.blocks import listed
from auditkit.study.file import load_study

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Audit:
    """A finished audit. `results` holds every number; printing it gives the verdict."""

    results: Results
    _saved: dict[str, bytes] = field(default_factory=dict)
    _problems: tuple[FormatError, ...] = ()
    _inputs: tuple[Path, ...] = ()

    @property
    def verdict(self) -> Verdict:
        return self.results.verdict

    @property
    def findings(self) -> list[Finding]:
        """Worst first."""
        return list(self.results.findings)

    @property
    def headline(self) -> Headline:
        return self.results.headline

    def write(
        self, folder: PathLike, formats: str | Iterable[str] = DEFAULT, templates: PathLike | None = None
    ) -> list[Path]:
        """Write results.json and the report. A format that cannot be made raises after the rest are written."""
        rendered = render(self.results, parse_formats(formats), None if templates is None else Path(templates))
        Folder(Path(folder), self._inputs).write(rendered.files | self._saved)
        for problem in (*rendered.problems, *self._problems):
            raise problem
        return [Path(folder, name) for name in rendered.files]

    def __repr__(self) -> str:
        return summary(self.results)

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and the notebook's apart.
        page = html.escape(render(self.results, {"html"}).files[FILES["html"]].decode())
        return (
            f'<iframe sandbox title="Audit report" style="width:100%;height:900px;border:0" srcdoc="{page}"></iframe>'
        )


def _audit_of(finished: Finished, inputs: Iterable[Path] = ()) -> Audit:
    return Audit(finished.results, finished.files, finished.problems, tuple(file.absolute() for file in inputs))


def _take_checks(settings: dict[str, Any]) -> list[Check]:
    """Leave under `checks` those that are named by their file, and return the rest."""
    entries = listed(settings.pop("checks", None) or ())
    if references := [entry for entry in entries if isinstance(entry, str)]:
        settings["checks"] = references
    return [entry for entry in entries if not isinstance(entry, str)]


def _take_champion(settings: dict[str, Any]) -> Any:
    """Leave under `champion` one that is named by its file, and return one that is an estimator."""
    if isinstance(settings.get("champion"), str | os.PathLike):
        settings["champion"] = os.fspath(settings["champion"])
        return None
    return settings.pop("champion", None)


def _path(given: PathLike | None) -> Path | None:
    return None if given is None else Path(given)


def _seed(random_state: Any) -> Any:
    drawn = copy.deepcopy(random_state).randint(2**31 - 1) if isinstance(random_state, np.random.RandomState) else None
    return int(random_state) if isinstance(random_state, np.integer) else random_state if drawn is None else drawn


def _split_settings(cv: Any) -> tuple[dict[str, Any], Any]:
    """What `cv` means for the study, and the splitter that remains."""
    if cv is None or isinstance(cv, int | np.integer):
        return ({} if cv is None else {"folds": int(cv)}), None
    if isinstance(cv, LeaveOneOut):
        return {"leave_one_out": True}, None
    if not hasattr(cv, "split") and (isinstance(cv, str) or not isinstance(cv, Iterable)):
        raise InputError(f"cv must be a number of folds, a splitter or pairs of row positions, got {cv!r}.")
    return {"row_order": True} if isinstance(cv, TimeSeriesSplit) else {}, cv if hasattr(cv, "split") else list(cv)


@refusing_exit()
def audit(
    estimator: Any,
    X: Any,
    y: Any,
    test: Any = None,
    cv: Any = 5,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    scoring: Any = None,
    pos_label: Any = None,
    threshold: float | None = None,
    random_state: Any = 0,
    n_jobs: int | None = -1,
    *,
    cache: bool = True,
    rows: PathLike | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> Audit:
    """Audit a scikit-learn-compatible estimator or, given None, the table with the built-in models.

    `y`, `groups`, `time` and `sample_weight` are arrays or names of columns of `X`. `test` is `(X, y)`.
    Other keywords are keys of study.yml, such as `goal` or `effort`; `champion` may be an estimator.
    `rows` names a CSV file for each row's out-of-sample prediction. Nothing that is passed is changed.
    """
    extras = {"group": groups, "time": time, "weight": sample_weight}
    categorical = tuple(map(str, listed(settings.get("categorical") or ())))
    inputs, named = inputs_from_python(estimator, X, y, test, extras, categorical)
    split, splitter = _split_settings(cv)
    if "time" in named:
        split.pop("row_order", None)
    derive = settings.pop("derive", None)
    added = _take_checks(settings)
    champion = _take_champion(settings)
    study = build_study(
        {
            **named,
            "split": split,
            "metric": scoring if isinstance(scoring, str) else None,
            "positive": None if pos_label is None else spell(pos_label),
            "threshold": threshold,
            "seed": _seed(random_state),
        },
        "audit()",
    ).with_settings(settings)
    for key in {"data", "model"} & settings.keys() | ({"scores"} & settings.keys() if estimator is not None else set()):
        raise InputError(f"audit() takes its table and model as arguments, so {key!r} cannot be set beside them.")
    inputs = replace(inputs, splitter=splitter, scorer=None if isinstance(scoring, str) else scoring, derive=derive)
    origin = Origin("python", flags=() if inputs.scorer is None else ("scoring",))
    with showing(progress) as shown:
        options = Options(n_jobs or 1, cache, progress=shown, rows=_path(rows))
        finished = run_study(study, inputs, origin, options, added, champion)
    return _audit_of(finished)


@refusing_exit()
def run(
    study: PathLike,
    data: PathLike | dict[str, Any] | None = None,
    n_jobs: int = -1,
    *,
    cache: bool = True,
    allow_pickle: bool = False,
    rows: PathLike | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> Audit:
    """Run a study folder or file. `data` (a table, or keys of that block) and other keywords replace its own."""
    loaded, folder = load_study(Path(study))
    if data is not None:
        settings["data"] = data if isinstance(data, dict) else {"path": str(Path(data).resolve())}
    added = _take_checks(settings)
    champion = _take_champion(settings)
    origin = Origin("study", folder, tuple(settings))
    settled = loaded.with_settings(settings)
    with showing(progress) as shown:
        options = Options(n_jobs, cache, allow_pickle, shown, rows=_path(rows))
        finished = run_files(settled, origin, options, added, champion)
    return _audit_of(finished, input_files(settled, folder))
