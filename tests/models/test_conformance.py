"""A seeded cut of benchmarks/conformance, with every model in it."""

import random

import pytest

from benchmarks.conformance.cases import all_cases, outcome


def cut(each):
    cases = all_cases()
    random.Random(0).shuffle(cases)
    models = sorted({case.model for case in cases})
    return [[case for case in cases if case.model == model][each] for model in models]


def conforms(case):
    result, reason = outcome(*case)
    assert result not in ("differs", "refused"), reason
    # What its owner could not have fitted so is audited only with a word on what was done for it.
    assert result != "helped" or reason


@pytest.mark.parametrize("case", cut(0), ids=str)
def test_the_headline_is_the_owners_own(case):
    conforms(case)


@pytest.mark.slow
@pytest.mark.parametrize("case", [*cut(1), *cut(2), *cut(3)], ids=str)
def test_the_headline_is_the_owners_own_in_more_cases(case):
    conforms(case)
