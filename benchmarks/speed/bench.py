"""What the parts of the benchmark share: the options, the ledger, and tables printed a row at a time."""

import statistics
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.speed.clock import Command, Cost, Ledger, measure


@dataclass(frozen=True)
class Bench:
    folder: Path
    ledger: Ledger
    peers: Path
    earlier: Path | None
    tables: list[str]
    repeats: int
    cores: int

    def chosen(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if not self.tables or name in self.tables]

    def once(self, name: str, command: Command, cores: int | None = None) -> Cost:
        cores = cores or self.cores
        return self.ledger.cost(f"{name}, {cores} cores", partial(measure, command, cores))

    def in_turns(self, commands: Mapping[str, Command], cores: int | None = None) -> list[float]:
        """Median seconds. Taking turns spreads any slow spell of the machine over all the commands."""
        laps = [
            [self.once(f"{name}, run {lap}", command, cores).seconds for name, command in commands.items()]
            for lap in range(self.repeats)
        ]
        return [statistics.median(seconds) for seconds in zip(*laps, strict=True)]


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def header(*names: str) -> None:
    row(*names)
    row(*("---" for _ in names))


def times(ratio: float) -> str:
    return f"{ratio:.2f}×"
