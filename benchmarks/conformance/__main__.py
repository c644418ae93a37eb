"""Does the headline equal the owner's own call? `python -m benchmarks.conformance [--model TEXT]`."""

import argparse
import random
from collections import Counter
from pathlib import Path

from benchmarks.conformance.cases import all_cases, outcome
from benchmarks.conformance.whole import failed_checks
from benchmarks.runner import Resumable


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="", help="only the models with this in their name")
    parser.add_argument("--whole", action="store_true", help="run every check on each model instead")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--out", type=Path, default=Path("out/conformance"), help="delete it after changing the code")
    options = parser.parse_args()
    cases = [case for case in all_cases() if options.model in case.model]
    # So that a run which is stopped has covered a fair sample.
    random.Random(0).shuffle(cases)
    runner = Resumable(options.out, 1, options.jobs)
    if options.whole:
        names = list(dict.fromkeys(case.model for case in cases))
        failures = runner.map(failed_checks, [(name,) for name in names])
        for name, failed in zip(names, failures, strict=True):
            for reason in failed:
                print(f"{name}: {reason}")
        print(f"\n{len(names)} whole audits, {sum(map(bool, failures))} with a check that failed")
        return
    outcomes = runner.map(outcome, cases)
    for case, (result, reason) in zip(cases, outcomes, strict=True):
        if result in ("differs", "refused"):
            print(f"{result}: {case}: {reason}")
    print(f"\n{len({case.model for case in cases})} models, {len(cases):,} cases")
    for result, count in Counter(result for result, _ in outcomes).most_common():
        print(f"{count:6,} {result}")


if __name__ == "__main__":
    main()
