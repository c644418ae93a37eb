"""Whether the ranking of the columns holds, and how it is told."""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from tests.checks.sections import alone, section, words
from tests.helpers import found, raised


def columns(rows, count):
    return pd.DataFrame(np.random.default_rng(0).standard_normal((rows, count))).add_prefix("x")


def test_a_ranking_that_the_rows_cannot_settle_is_no_warning():
    frame = columns(500, 40)
    frame["y"] = frame.sum(axis=1) + 6 * np.random.default_rng(1).standard_normal(500)
    results = alone("shap_stability", frame, Ridge())
    assert found(results, "shap.unstable")
    assert not raised(results)


def test_correlated_columns_that_lead_together_head_the_table():
    frame = columns(1000, 6)
    rng = np.random.default_rng(1)
    echoes = {f"echo{k}": frame.x0 + 0.1 * rng.standard_normal(1000) for k in range(5)}
    frame = frame.assign(**echoes, y=2 * frame.x0 + 1.2 * frame.x1 + 0.8 * frame.x2 + rng.standard_normal(1000))
    results = alone("shap_stability", frame, Ridge(alpha=100))
    ranking = results.checks.shap_stability
    first = ranking.shown[0]
    assert {first.name, *first.family} == {"x0", *echoes}
    assert (first.best_rank, first.worst_rank, first.direction) == (1, 1, "up")
    assert ranking.top[:3] == (first.name, "x1", "x2") == tuple(driver.name for driver in ranking.shown[:3])
    assert f"led by [{first.name}]" in words(section(results, "shap_stability").answer)
