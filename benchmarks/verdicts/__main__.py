"""Measure how often the verdicts are wrong: `python -m benchmarks.verdicts [PART...] [--runs N]`."""

import argparse
from pathlib import Path

from benchmarks.runner import Resumable
from benchmarks.verdicts import coverage, gains, honest, leaks, shuffled, tuning


class Runner(Resumable):
    def audits(self) -> str:
        return leaks.planted_report(self, whole=True)

    def planted(self) -> str:
        return leaks.planted_report(self, whole=False)

    def unplanted(self) -> str:
        return leaks.unplanted_report(self)

    def clean(self) -> str:
        return leaks.clean_report(self)

    def known(self) -> str:
        return leaks.known_report(self)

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


def main() -> None:
    parts = ["audits", "planted", "unplanted", "clean", "known", "coverage", "gains", "shuffled", "tuning", "honest"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=f"any of {', '.join(parts)}")
    parser.add_argument("--runs", type=int, default=100, help="faults to plant; other counts follow")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--out", type=Path, default=Path("out/verdicts"), help="delete it after changing a method")
    options = parser.parse_args()
    runner = Runner(options.out, options.runs, options.jobs)
    for part in options.parts:
        print(f"## {part}\n\n{getattr(runner, part)()}", flush=True)


if __name__ == "__main__":
    main()
