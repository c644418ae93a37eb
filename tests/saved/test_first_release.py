"""Models that version 0.1 saved, with the predictions that it made. fixtures/saved-v1/make.py wrote both."""

import io

import pandas as pd
import pytest

from auditkit import compat
from tests.helpers import ROOT

FOLDER = ROOT / "tests" / "fixtures" / "saved-v1"


@pytest.mark.skipif(compat.SKLEARN < (1, 9), reason="version 0.1 needed scikit-learn 1.9, whose objects these are")
@pytest.mark.parametrize("name", ["linear", "boosted", "candidate", "pipeline", "encoded"])
def test_a_model_of_the_first_release_gives_the_same_predictions(cli, name):
    ran = cli("predict", FOLDER / name, FOLDER / "rows.csv")
    assert ran.status == 0, ran.err
    expected = pd.read_csv(FOLDER / name / "expected.csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(ran.out)), expected, rtol=1e-9)
