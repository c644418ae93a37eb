"""Tables, and ways to run the product on them, that many tests share."""

import importlib
import os
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import auditkit

ROOT = Path(__file__).parents[1]
CHECKS = [
    "baseline", "leakage_ablation", "noise_floor", "feature_rounds", "tuning_plateau", "shap_stability", "pr_threshold",
]  # fmt: skip


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.text, self.tags, self.addresses = "", set(), []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def need(found, what):
    """Skip for want of something from outside the repository, except in CI, where it must be there."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not on this machine")
    return found


def loadable(module):
    """The module, or None where a system library that it needs is absent."""
    try:
        return importlib.import_module(module)
    except OSError:
        return None


def real(name):
    file = ROOT.parent / "shared" / "data" / name
    need(file.exists(), f"the real table {name}")
    return file


def table(rows=500, seed=0, task="binary", text=True):
    """Six honest drivers a to f, each weaker than the last, a column of noise and a category."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.standard_normal((rows, 7)).round(4), columns=[*"abcdef", "noise"])
    logit = frame.to_numpy() @ [0.9, -0.75, 0.6, 0.5, 0.4, 0.3, 0]
    if text:
        frame["colour"] = rng.choice(["red", "green", "blue"], rows)
    latent = logit + rng.standard_normal(rows) * 1.5
    outcomes = {
        "binary": (rng.random(rows) < expit(logit - 0.6)).astype(int),
        "multiclass": np.array(["low", "mid", "top"])[np.digitize(latent, [-1, 1])],
        "regression": latent * 10 + 50,
    }
    return frame.assign(y=outcomes[task])


def leaky(rows=500):
    """With a column, late, that is a noisy copy of the target."""
    return table(rows).assign(late=lambda frame: frame.y + table(rows, 99).noise / 2.5)


def quick(frame, estimator=None, **settings):
    """The results of a quick audit of the column y."""
    settings = {"effort": "quick", "cache": False, "n_jobs": 1, **settings}
    results = auditkit.audit(estimator, frame, "y", **settings).results
    failures = [check.reason for _, check in (*results.checks, *results.review) if check.status == "failed"]
    assert not failures
    return results


def contents(folder):
    return [Path(folder, name).read_bytes() for name in ("results.json", "report.html", "report.pdf")]


def found(results, code):
    return [finding for finding in results.findings if finding.code.startswith(code)]


def raised(results, code=""):
    return [finding for finding in found(results, code) if finding.severity != "note"]


def done(results):
    return [name for name, check in results.checks if check.status == "done"]
