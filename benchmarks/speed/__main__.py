"""Time whole processes side by side, each with a cold cache: `python -m benchmarks.speed [PART...]`."""

import argparse
import statistics
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from auditkit.study.effort import EFFORTS
from benchmarks.speed.clock import audit, in_turns, measure, script
from benchmarks.speed.tables import NULL_STUDY, SEARCHED, SHOPPERS, Shape, shop, train_and_fresh
from benchmarks.verdicts.tables import table

RECIPE_TRIALS = 250
SAMPLED_TRIALS = 6
KINDS = {
    "500 × 12": Shape(500, 12),
    "10,000 × 20, four classes": Shape(10_000, 20, "multiclass"),
    "10,000 × 20, regression": Shape(10_000, 20, "regression"),
    "10,000 × 25, five categories of 2,000 levels": Shape(10_000, 20, levels=2000),
    "3,000 × 20, the user's RBF SVM": Shape(3000, 20),
}


class Parts:
    def __init__(self, peers: Path, folder: Path) -> None:
        self.peers, self.folder = peers, folder

    def skore(self) -> str:
        ours = (SHOPPERS, "--target", "Revenue")
        contenders = {
            "skore, five folds, all checks and HTML": script("skore_report", SHOPPERS, python=self.peers),
            "auditkit, HTML and PDF": audit(*ours),
            "auditkit `--effort quick`, HTML": audit(*ours, "--effort", "quick", "--format", "html"),
        }
        times = in_turns(list(contenders.values()), repeats=3)
        rows = [[name, f"{own:.1f}", f"{own / times[0]:.2f}×"] for name, own in zip(contenders, times, strict=True)]
        return table(["Online Shoppers", "Seconds", "Against skore"], rows)

    def flaml(self) -> str:
        """Efforts are tried from the lowest, each as a new process, until one reaches FLAML's score."""
        rows, ratios = [], []
        for name in SEARCHED:
            files = train_and_fresh(name, self.folder)
            theirs = measure(script("flaml_search", *files, python=self.peers))
            goal, found_at = map(float, theirs.printed.split())
            tried = {}
            for effort in EFFORTS:
                tried[effort] = measure(script("our_search", *files, effort))
                if float(tried[effort].printed) >= goal:
                    break
            effort, ours = max(tried.items(), key=lambda entry: float(entry[1].printed))
            ratios.append(ours.seconds / theirs.seconds if float(ours.printed) >= goal else np.inf)
            rows.append([
                name, f"{goal:.4f}", f"{theirs.seconds:.0f} ({found_at:.0f})", f"{float(ours.printed):.4f}",
                f"{ours.seconds:.1f}, {effort}", f"{ratios[-1]:.2f}×" if ratios[-1] < np.inf else "not reached",
            ])  # fmt: skip
        header = ["Table", "FLAML's score", "Seconds (winner found at)", "Our score", "Seconds, effort", "Ratio"]
        return table(header, [*rows, ["Median", "", "", "", "", f"{statistics.median(ratios):.2f}×"]])

    def recipe(self) -> str:
        file = self.folder / "shop.parquet"
        shop(200_000).to_parquet(file)
        places = (np.arange(SAMPLED_TRIALS) + 0.5) / SAMPLED_TRIALS
        trials = [float(measure(script("usual_recipe", file, str(at), python=self.peers)).printed) for at in places]
        theirs, ours = RECIPE_TRIALS * statistics.mean(trials), measure(audit(NULL_STUDY)).cpu
        rows = [["The 250 trials", f"{theirs:,.0f}", ""], ["The whole audit", f"{ours:.0f}", f"{theirs / ours:.0f}×"]]
        return table(["ecommerce_null", "CPU seconds", "Less by"], rows)

    def cores(self) -> str:
        file = Shape(200_000, 30).file(self.folder)
        one, two = (measure(audit(file, "--target", "y"), cores).seconds for cores in (1, 2))
        _, fitting, *replayed = map(float, measure(script("many_cores", file, "2", "16", "64")).printed.split())
        names = ("1", "2", "16, replayed", "64, replayed")
        rows = [
            [name, f"{own:.0f}", f"{one / own:.2f}×"] for name, own in zip(names, (one, two, *replayed), strict=True)
        ]
        return (
            table(["Cores, 200,000 × 30", "Seconds", "Speed-up"], rows) + f"\nThe fits took {fitting:.0f} s in all.\n"
        )

    def _growth(self, *shapes: Shape) -> str:
        rows, first = [], None
        for shape in shapes:
            file = shape.file(self.folder)
            cost, size = (
                measure(audit(file, "--target", "y")),
                pd.read_parquet(file).memory_usage(deep=True).sum() / 1e9,
            )
            first = first or cost.seconds
            figures = f"{cost.seconds:.0f}", f"{cost.seconds / first:.1f}×", f"{size:.2f}", f"{cost.gigabytes:.2f}"
            rows.append([f"{shape.rows:,} × {shape.columns}", *figures])
        return table(["Table", "Seconds", "Growth", "Table, GB", "Peak memory, GB"], rows)

    def rows(self) -> str:
        return self._growth(Shape(200_000, 30), Shape(2_000_000, 30))

    def columns(self) -> str:
        return self._growth(Shape(5000, 60), Shape(5000, 600))

    def kinds(self) -> str:
        rows = []
        for name, shape in KINDS.items():
            file, model = shape.file(self.folder), ["--model", "benchmarks.speed.contenders.slow:svm"] * ("SVM" in name)
            times = in_turns([audit(file, "--target", "y", *model), script("python_call", file, *model)], repeats=1)
            rows.append([name, *(f"{own:.1f}" for own in times)])
        return table(["Table", "Command line, seconds", "Python, seconds"], rows)


def main() -> None:
    names = ["skore", "flaml", "recipe", "cores", "rows", "columns", "kinds"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=names, help=f"any of {', '.join(names)}")
    parser.add_argument("--peers", type=Path, default=Path(".peers/bin/python"), help="a Python with the peers")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        parts = Parts(options.peers.absolute(), Path(folder))
        for name in options.parts:
            print(f"## {name}\n\n{getattr(parts, name)()}", flush=True)


if __name__ == "__main__":
    main()
