"""Measure how often the verdicts are wrong: `python -m benchmarks.verdicts [PART...] [--runs N]`."""

import argparse
from pathlib import Path

from benchmarks.runner import Resumable
from benchmarks.verdicts import coverage, gains, honest, leaks, real, shuffled, tables, tuning
from benchmarks.verdicts.faults import FAULTS


class Runner(Resumable):
    def planted(self) -> str:
        return tables.planted(
            self.map(leaks.planted_run, [(kind, seed) for kind in FAULTS for seed in range(self.runs)])
        )

    def clean(self) -> str:
        calls = [("spread", seed) for seed in range(3 * self.runs)] + [("dominant", seed) for seed in range(self.runs)]
        return tables.clean(self.map(leaks.clean_run, calls))

    def coverage(self) -> str:
        return coverage.report(self)

    def gains(self) -> str:
        return gains.report(self)

    def shuffled(self) -> str:
        return shuffled.report(self)

    def tuning(self) -> str:
        return tuning.report(self)

    def honest(self) -> str:
        return honest.report(self)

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
    parts = ["planted", "clean", "coverage", "gains", "shuffled", "tuning", "honest", "real"]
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
