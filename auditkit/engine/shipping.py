"""Take a job apart for another process, so that each column, target and split has to travel only once."""

import functools
import uuid
from dataclasses import dataclass, field, replace
from typing import Any

from threadpoolctl import ThreadpoolController

from auditkit.data.column import Column
from auditkit.data.table import Split, Table
from auditkit.engine.job import Fit, Job
from auditkit.engine.local import Local, Settings


@dataclass(frozen=True)
class Sender:
    """An audit, as its workers know it."""

    settings: Settings = field(compare=False)
    name: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True, eq=False)
class Order:
    """A job without its table and split."""

    sender: Sender
    names: tuple[str, ...]
    """Of the table's columns."""
    rest: dict[str, Any]

    def __call__(self, bare: Table, split: Split, *columns: Column) -> Fit | Exception:
        """The model's own error is returned, so that it cannot be taken for a fault of the connection."""
        local, libraries = _worker_state(self.sender)
        libraries.limit(limits=1)
        table = bare.with_columns(dict(zip(self.names, columns, strict=True)))
        try:
            return local.fit(Job(table=table, split=split, **self.rest))
        except Exception as error:
            return error


@functools.lru_cache(maxsize=1)
def _worker_state(sender: Sender) -> tuple[Local, ThreadpoolController]:
    return Local(sender.settings), ThreadpoolController()


def take_apart(job: Job, sender: Sender) -> tuple[Order, list[tuple[str, Any]]]:
    """The order, and its arguments, each under a key. A column's key holds only while the column is kept alive."""
    table = job.table
    rest = {name: value for name, value in vars(job).items() if name not in ("table", "split")}
    parts = [(table.digest, replace(table, columns={})), (job.split.digest, job.split)]
    parts += [(str(id(column)), column) for column in table.columns.values()]
    return Order(sender, tuple(table.columns), rest), parts
