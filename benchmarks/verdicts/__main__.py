"""Measure how often the verdicts are wrong: `python -m benchmarks.verdicts [PART...] [--runs N]`."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.runner import Resumable
from benchmarks.verdicts import audits, gains, leaks, real, tables
from benchmarks.verdicts.designs import DESIGNS
from benchmarks.verdicts.faults import FAULTS

LONGER_EVERY = 6
"""One audit in this many is followed by a search ten times as long."""


class Runner(Resumable):
    def seeds(self, share: float) -> list[tuple[str, int]]:
        return [
            (name, seed)
            for name, design in DESIGNS.items()
            for seed in range(max(round(self.runs * share * design.share), 1))
        ]

    def planted(self) -> str:
        return tables.planted(
            self.map(leaks.planted_run, [(kind, seed) for kind in FAULTS for seed in range(self.runs)])
        )

    def clean(self) -> str:
        calls = [("spread", seed) for seed in range(3 * self.runs)] + [("dominant", seed) for seed in range(self.runs)]
        return tables.clean(self.map(leaks.clean_run, calls))

    def _audits(self) -> tables.Records:
        return self.map(audits.audit_run, [(name, seed, seed % LONGER_EVERY == 1) for name, seed in self.seeds(0.6)])

    def audits(self) -> str:
        return tables.audits(self._audits())

    def shuffled(self) -> str:
        return tables.shuffled(self.map(audits.shuffled_run, self.seeds(0.25)))

    def gains(self) -> str:
        stated = self._audits()
        floors = {name: float(np.median([run["floor"] for run in stated if run["design"] == name])) for name in DESIGNS}
        cells = [(name, linear, round(floors[name], 4)) for name in DESIGNS for linear in (False, True)]
        links = {cell[:2]: link for cell, link in zip(cells, self.map(gains.link_for, cells), strict=True)}
        calls = [(name, seed, links[name, bool(seed % 2)], bool(seed % 2)) for name, seed in self.seeds(2)]
        return tables.gains([{**run, "floor": floors[run["design"]]} for run in self.map(gains.gain_run, calls)])

    def real(self) -> str:
        if not real.FOLDER.is_dir():
            return "Skipped: the real tables are not beside this repository.\n"
        six = self.map(real.shoppers_run, [(kind,) for kind in real.SHOPPER_FAULTS])
        known = self.map(real.table_run, [(entry["name"],) for entry in real.catalog()])
        header = ["Planted in Online Shoppers", "Named", "Score with", "Score without"]
        return (
            tables.table(header, six)
            + "\n"
            + tables.table(["Table", "Headline", "Leakage warnings and criticals"], known)
        )


def main() -> None:
    parts = ["planted", "clean", "audits", "shuffled", "gains", "real"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=f"any of {', '.join(parts)}")
    parser.add_argument("--runs", type=int, default=100, help="seeds for each kind of fault; other counts follow")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--out", type=Path, default=Path("out/verdicts"), help="delete it after changing a method")
    options = parser.parse_args()
    runner = Runner(options.out, options.runs, options.jobs)
    for part in options.parts:
        print(f"## {part}\n\n{getattr(runner, part)()}", flush=True)


if __name__ == "__main__":
    main()
