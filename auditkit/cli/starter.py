"""Write a first study.yml from what a table holds."""

import os
from pathlib import Path
from typing import Any

import yaml

from auditkit.data.dataset import build_dataset
from auditkit.data.inputs import load_inputs
from auditkit.display.text import printable
from auditkit.io.folder import Folder
from auditkit.study import Study

HINTS = """
# title: What this model is for
# model: models.py:make          # a function that returns your estimator, or a .skops, .json or .ubj file
# test: test.csv                 # rows that are scored last, in place of a holdout
# metric: {metric}{padding}# any scikit-learn scorer
# goal: 0.85                     # the score to reach
# group: customer                # rows that must stay on one side of a split
# time: date                     # makes the splits run forward
# drop: []                       # columns to leave out
# keep: []                       # columns to use although they were set aside
# categorical: []                # numbers that are really codes
# leakage: {{unavailable: [], confirmed: {{}}}}
"""
THRESHOLD_HINT = "# threshold: {costs: {false_positive: 1, false_negative: 5}}\n"


def _dump(settings: dict[str, Any]) -> str:
    return yaml.safe_dump(settings, allow_unicode=True, sort_keys=False)


def write_starter(study: Study, file: Path) -> None:
    folder = Folder(file.parent)
    folder.check_absent(file.name)
    dataset, _, data = build_dataset(study, load_inputs(study, Path()))
    settings = study.model_dump(mode="json", exclude_defaults=True)
    settings["data"]["path"] = Path(os.path.relpath(settings["data"]["path"], file.parent)).as_posix()
    settings |= {"task": data.task} | ({"positive": data.positive} if data.positive else {})
    metric = dataset.metric.name
    lines = [
        f"# A study of {data.rows:,} rows. Run it with: auditkit run {printable(file.name)}\n",
        _dump(settings),
    ]
    lines.append(HINTS.format(metric=metric, padding=" " * (23 - len(metric))))
    if data.task == "binary":
        lines.append(THRESHOLD_HINT)
    lines.append("\n# The roles found. Numbers and categories are features; the rest are set aside.\n")
    lines += [f"#   {column.role:<11}{printable(column.name)}\n" for column in data.columns]
    folder.create(file.name, "".join(lines).encode())
