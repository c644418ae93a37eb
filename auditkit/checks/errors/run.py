"""What do its errors look like? Each task has its own way of showing them."""

from auditkit.checks.context import Context
from auditkit.checks.errors import binary, multiclass, regression
from auditkit.results.records import Outcome

BY_TASK = {"binary": binary.run, "multiclass": multiclass.run, "regression": regression.run}


def run(context: Context) -> Outcome:
    return BY_TASK[context.dataset.table.task.name](context)
