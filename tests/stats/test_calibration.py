import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

from auditkit.stats.calibration import calibration_error, intercept_and_slope, probability_bins
from auditkit.stats.intervals import Z
from auditkit.stats.metrics import Scored


def rows(bend, size=6000):
    rng = np.random.default_rng(0)
    truth = expit(rng.normal(-0.5, 1.2, size))
    y = (rng.random(size) < truth).astype(int)
    return Scored(y, np.ones(size), np.arange(size), bend(truth), y, True), truth


def test_slope_and_intercept_match_statsmodels():
    scored, _ = rows(lambda p: expit(1.5 * logit(p) + 0.4))
    odds, binomial = logit(scored.score), sm.families.Binomial()
    free = sm.GLM(scored.y, sm.add_constant(odds), binomial).fit(cov_type="HC0")
    held = sm.GLM(scored.y, np.ones(len(odds)), binomial, offset=odds).fit(cov_type="HC0")
    for ours, theirs in zip(intercept_and_slope(scored, 1.0), (held, free), strict=True):
        assert ours.value == pytest.approx(theirs.params[-1], abs=1e-6)
        assert ours.margin == pytest.approx(Z * theirs.bse[-1], rel=0.01)


@pytest.mark.parametrize("bend", [lambda p: p, np.sqrt])
def test_the_error_covers_the_true_gap(bend):
    scored, truth = rows(bend)
    error = calibration_error(scored, probability_bins(scored.score), 1.0)
    assert error.low <= np.sqrt(np.mean((scored.score - truth) ** 2)) <= error.high < error.low + 0.04
