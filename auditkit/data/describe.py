"""The counts that the report gives about a table. No cell's value is among them."""

import numpy as np
import pandas as pd

from auditkit.data.assemble import Assembled
from auditkit.data.digest import digest
from auditkit.data.table import Table
from auditkit.results.summary import ColumnSummary, Conversion, DataSummary, Role, SplitSummary
from auditkit.study import Study


def describe(
    study: Study,
    rows: Assembled,
    whole: Table,
    roles: dict[str, Role],
    features: tuple[str, ...],
    split: SplitSummary,
) -> DataSummary:
    task = whole.task
    y = whole.y[: rows.known]
    frame = rows.frame.iloc[: rows.known]
    counts = np.bincount(y, minlength=len(task.classes)).tolist() if task.classifies else []
    quartiles = [] if task.classifies else [float(f"{q:.3g}") for q in np.quantile(y, [0.25, 0.5, 0.75])]
    return DataSummary(
        rows=rows.labelled,
        task=task.name,
        target=study.target,
        positive=task.classes[1] if task.name == "binary" else None,
        features=features,
        classes=dict(zip(task.classes, counts, strict=True)),
        target_quartiles=tuple(quartiles),
        columns=tuple(
            ColumnSummary(
                name=name,
                role=role,
                gaps=int(frame[name].isna().sum()),
                distinct=frame[name].nunique(),
                derived_from=rows.lineage[name].sources if name in rows.lineage else None,
            )
            for name, role in roles.items()
        ),
        conversions=tuple(Conversion(column=change.column, text=change.text) for change in rows.changes),
        steps=rows.steps,
        split=split,
        # Of the cells as read, so that one table saved in two formats has one hash.
        sha256=digest(list(roles), pd.util.hash_pandas_object(rows.frame, index=False).to_numpy()),
    )
