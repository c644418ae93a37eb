"""Time whole processes side by side, with a cold cache: `python -m benchmarks.speed PEER_PYTHON`.

PEER_PYTHON is the interpreter of an environment with skore 0.28 and xgboost.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
SHOPPERS = ROOT.parent / "shared/data/online_shoppers/online_shoppers_intention.csv"
SKORE = """
import sys, pandas, skore, xgboost
table = pandas.read_csv(sys.argv[1])
X, y = pandas.get_dummies(table.drop(columns="Revenue"), dtype=float), table.Revenue.astype(int)
report = skore.evaluate(xgboost.XGBClassifier(n_estimators=200, max_depth=4, learning_rate=0.05), X, y, splitter=5)
open("report.html", "w").write(report.checks.summarize()._repr_html_() + report._repr_html_())
"""


def seconds(*command: str | Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "AUDITKIT_CACHE": f"{folder}/cache", "DO_NOT_TRACK": "1"}
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=lambda path: Path(path).absolute())
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    run = (sys.executable, "-m", "auditkit", "run")
    shoppers = (*run, SHOPPERS, "--target", "Revenue")
    contenders = {
        "skore, five folds, all checks and HTML": (options.peer, "-c", SKORE, SHOPPERS),
        "auditkit, HTML and PDF": shoppers,
        "auditkit `--effort quick`, HTML": (*shoppers, "--effort", "quick", "--format", "html"),
    }
    # Taking turns spreads any slow spell of the machine over all of them.
    laps = [[seconds(*command) for command in contenders.values()] for _ in range(options.repeats)]
    medians = [statistics.median(times) for times in zip(*laps, strict=True)]
    print("| Online Shoppers | Seconds | Against skore |\n|---|--:|--:|")
    for name, median in zip(contenders, medians, strict=True):
        print(f"| {name} | {median:.1f} | {median / medians[0]:.2f}× |", flush=True)


if __name__ == "__main__":
    main()
