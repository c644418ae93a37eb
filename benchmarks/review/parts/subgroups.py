"""How often a weak group or a disparity is found where one was planted, and where none was."""

from dataclasses import replace

import numpy as np

from benchmarks.review.given_scores import GENERATED, REAL, Sample, draw, rates_by_source, tables_for
from benchmarks.runner import Resumable
from benchmarks.verdicts.tables import table

BINARY = ("generated binary", "taiwan_default", "bank_additional", "telco_plain")
WEAK_CASES = {
    "shifted": "Planted: one group of three has scores too high by 0.8",
    "scrambled": "Planted: one group of three has its scores shuffled",
    "ignored": "Planted: one group of three gets its own average as its score",
    "random": "Clean: groups drawn at random",
    "hard": "Clean: groups of real columns, with outcomes drawn from the scores",
    "weighted": "Clean: the same, with every score too high by 1",
}
DISPARITY_CASES = {
    "ratio": "Planted: one sex is flagged 0.65 times as often",
    "crossing": "Planted: two opposite crossings are, and neither column alone",
    "equal": "Clean: two protected columns drawn at random",
}


def _with_fault(case: str, sample: Sample, inside: np.ndarray, rng: np.random.Generator) -> Sample:
    if case == "shifted":
        return sample.shifted(inside, 0.8)
    if case == "scrambled":
        return sample.scrambled(inside, rng)
    predicted = sample.predicted.copy()
    # The model's knowledge of these rows is left in a column, for a better model to use.
    known = predicted[:, -1].copy() if sample.classifies else predicted.copy()
    predicted[inside] = predicted[inside].mean(axis=0)
    return replace(sample, predicted=predicted, features=sample.features.assign(known=known))


def weak_run(case: str, name: str, seed: int) -> bool:
    rng = np.random.default_rng(seed)
    sample = draw(name, rng)
    group = rng.choice(["a", "b", "c"], len(sample.y))
    if case in ("hard", "weighted"):
        sample = sample.made_perfect(rng).shifted(np.ones(len(group)), float(case == "weighted"))
        return bool(sample.audit("subgroups", {}, subgroups=list(sample.features.columns[:3])).findings)
    if case == "random":
        uneven = rng.choice(list("uvwxyz"), len(group), p=[0.5, 0.25, 0.15, 0.06, 0.03, 0.01])
        return bool(
            sample.audit("subgroups", {"group": group, "uneven": uneven}, subgroups=["group", "uneven"]).findings
        )
    results = _with_fault(case, sample, group == "a", rng).audit("subgroups", {"group": group}, subgroups="group")
    return [finding.facts["level"] for finding in results.findings] == ["a"]


def disparity_run(case: str, name: str, seed: int) -> bool:
    """A quarter of the rows are flagged. Group membership is tilted, so the scores stay calibrated in every group."""
    rng = np.random.default_rng(seed)
    sample = draw(name, rng)
    threshold = float(np.quantile(sample.predicted[:, 1], 0.75))
    flagged = sample.predicted[:, 1] >= threshold
    # Halves of the rows in which the shares flagged are 0.197 and 0.303.
    tilted = rng.random(len(flagged)) < np.where(flagged, 0.394, 0.535)
    first, second = rng.random((2, len(flagged))) < 0.5
    sex = {"ratio": tilted, "crossing": tilted ^ second, "equal": first}[case]
    columns = {"sex": np.where(sex, "f", "m"), "age": np.where(second, "young", "old")}
    findings = sample.audit("subgroups", columns, protected=["sex", "age"], threshold=threshold).findings
    if case == "equal":
        return bool(findings)
    planted = ("sex",) if case == "ratio" else ("sex", "age")
    return any((finding.code, finding.columns) == ("subgroups.disparity", planted) for finding in findings)


def report(runner: Resumable) -> str:
    rows = []
    for work, cases, names in ((weak_run, WEAK_CASES, GENERATED + REAL), (disparity_run, DISPARITY_CASES, BINARY)):
        tables = tables_for(runner.runs, names)
        for case, words in cases.items():
            rows.append([words, *rates_by_source(tables, runner.map(work, [(case, *entry) for entry in tables]))])
    return table(["Case", "Raised: generated", "Raised: real"], rows)
