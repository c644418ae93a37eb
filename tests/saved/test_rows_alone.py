"""A row's prediction does not depend on the other rows in its file."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditkit.data.dataset import build_dataset
from auditkit.data.inputs import load_inputs
from auditkit.errors import InputError
from auditkit.models.builtin import ladder
from auditkit.models.preparation import Batch
from auditkit.saved import file
from auditkit.saved.predict import score_table
from auditkit.study import build_study
from auditkit.study.blocks import Data

TRAINED_ON = {
    "post": ["02134", "10001", "K1A0B1", "M5V2T6"],
    "version": ["1.10", "1.1", "2.0", "beta"],
    "income": ["1.250", "980", "12.000,5", "2,5"],
    "member": ["Yes", "Yes", "No"],
    "rating": ["Average", "Total", "Good"],
    "weight": ["1,5 kg", "2 kg", "70 kg"],
    "seen": ["31/01/2024", "01/02/2024", "02/01/2024"],
    "shop": ["1", "2", "3"],
    "late": ["true", "false"],
    "children": ["0", "1", "2+"],
}
ONLY_LATER = {
    "post": ["2134", "94105"],
    "income": ["3.900", "1,234", "NA"],
    "member": ["YES", "no"],
    "rating": ["GOOD", "unheard of"],
    "seen": ["2024-03-01", "03/04/2024"],
    "shop": ["2.0", "V57"],
    "late": ["1", "FALSE"],
    "children": ["1.0"],
}
FIRST_CELL = st.sampled_from(TRAINED_ON["post"] + ONLY_LATER["post"])
OTHER_CELLS = [st.sampled_from([*TRAINED_ON[name], *ONLY_LATER.get(name, ()), ""]) for name in list(TRAINED_ON)[1:]]


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    """The folder of a linear model, whose score moves with every cell."""
    folder = tmp_path_factory.mktemp("saved")
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(cells, 200) for name, cells in TRAINED_ON.items()})
    frame.assign(customer=[f"secret{k}" for k in range(200)], y=rng.random(200)).to_csv(folder / "t.csv", index=False)
    (folder / "f.py").write_text(
        "def make(rows):\n    return rows.assign(area=rows.post.str[:2], day=rows.seen.dt.day)"
    )
    rules = [{"unify": "rating"}, {"replace": {"children": {"2+": "2"}}}]
    study = build_study({"data": "t.csv", "target": "y", "categorical": "shop", "clean": rules, "derive": "f.py:make"})
    dataset = build_dataset(study, load_inputs(study, folder))[0]
    model = ladder(dataset.table.task, 200, 0)[0].fit(Batch(dataset.table, dataset.features, np.arange(200)))
    for name, content in file.save(dataset, model, None, folder).items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def predict(audit):
    saved = file.load(audit, trust=False)

    def scores(rows):
        pd.DataFrame(rows, columns=list(TRAINED_ON)).to_csv(audit / "rows.csv", index=False)
        return score_table(saved, audit, Data(path=str(audit / "rows.csv")))[0]["prediction"].tolist()

    return scores


@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(rows=st.lists(st.tuples(FIRST_CELL, *OTHER_CELLS), min_size=2, max_size=3, unique=True))
def test_a_row_scores_the_same_alone_and_among_any_others(predict, rows):
    alone = [score for row in rows for score in predict([row])]
    assert predict(rows) == pytest.approx(alone, abs=1e-12)


def test_every_column_bears_on_the_score(predict):
    first = [cells[0] for cells in TRAINED_ON.values()]
    others = [[*first[:place], cells[-1], *first[place + 1 :]] for place, cells in enumerate(TRAINED_ON.values())]
    assert len(set(predict([first, *others]))) == 1 + len(others)


def test_a_saved_model_holds_nothing_of_a_column_that_it_does_not_use(audit):
    assert b"secret" not in (audit / file.MODEL_FILE).read_bytes()


def test_a_newer_format_is_refused_with_the_version_that_wrote_it(tmp_path):
    with zipfile.ZipFile(tmp_path / file.MODEL_FILE, "w") as archive:
        archive.writestr(file.ABOUT_MEMBER, json.dumps({"format": file.FORMAT + 1, "auditkit": "9.0"}))
    with pytest.raises(InputError, match=r"auditkit 9\.0.*Upgrade"):
        file.load(tmp_path, trust=False)
