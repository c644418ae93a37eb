"""auditkit's XGBoost search at one effort, as an audit runs it. Prints the winner's score on fresh rows."""

import sys
from pathlib import Path

from auditkit.data.dataset import build_dataset
from auditkit.data.inputs import load_inputs
from auditkit.engine.core import Engine
from auditkit.engine.job import Job
from auditkit.models.builtin import boosting
from auditkit.selection.choice import try_out
from auditkit.selection.search import search
from auditkit.study import build_study
from auditkit.study.effort import EFFORTS

study = build_study({"data": sys.argv[1], "test": sys.argv[2], "target": "y", "effort": sys.argv[3]})
dataset, fresh, _ = build_dataset(study, load_inputs(study, Path()))
with Engine(cache=False) as engine:
    default = try_out(dataset, engine, boosting(len(dataset.table), study.seed), dataset.features)
    found = search(dataset, engine, default, EFFORTS[study.effort].trials, "tpe")
    best = max(found.default, found.tuned, key=lambda candidate: candidate.value)
    [scored] = engine.parts([Job(best.recipe, fresh.table, best.columns, fresh.split)])
print(dataset.metric.value(scored))
