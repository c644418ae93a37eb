"""Measure how often the review's sections are wrong: `python -m benchmarks.review [PART...] [--runs N]`.

A part is a module in `parts` with a function `report(runner) -> str`.
"""

import argparse
import importlib
import pkgutil
from pathlib import Path

from benchmarks.review import parts
from benchmarks.runner import Resumable


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(parts.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=names, help=f"any of {', '.join(names)}")
    parser.add_argument("--runs", type=int, default=100, help="seeds for each case; other counts follow")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--out", type=Path, default=Path("out/review"), help="delete it after changing a method")
    options = parser.parse_args()
    for name in options.parts:
        runner = Resumable(options.out / name, options.runs, options.jobs)
        part = importlib.import_module(f"{parts.__name__}.{name}")
        print(f"## {name}\n\n{part.report(runner)}", flush=True)


if __name__ == "__main__":
    main()
