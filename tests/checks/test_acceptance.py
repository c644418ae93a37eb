import pytest

from auditkit.checks.gate import accept
from auditkit.results.records import Finding
from auditkit.study.blocks import Acceptance


@pytest.mark.parametrize(
    ("code", "columns", "severity", "entry", "accepted"),
    [
        ("leakage.duplicates", [], "warning", {}, True),
        ("leakage.duplicates", [], "critical", {}, False),
        ("leakage.duplicates", [], "critical", {"severity": "critical"}, True),
        ("leakage.groups", ["shop"], "critical", {"columns": "shop"}, False),
        ("leakage.preprocessing", ["rate"], "critical", {"columns": "rate"}, False),
        ("baseline.too_good", [], "critical", {}, False),
        ("team.own", [], "critical", {}, False),
        ("leakage.feature", ["late"], "critical", {"columns": "late"}, True),
        ("leakage.feature", ["late"], "critical", {"columns": "late", "severity": "warning"}, False),
        ("marks.missed", [], "critical", {}, True),
    ],
)
def test_an_acceptance_covers_no_graver_finding(code, columns, severity, entry, accepted):
    judged = accept(
        Finding(code=code, columns=columns, severity=severity), (Acceptance(code=code, reason="r", **entry),)
    )
    assert judged.severity == ("note" if accepted else severity)
    assert judged.graver_than_accepted != accepted


def test_an_acceptance_covers_no_other_column():
    finding = Finding(code="leakage.feature", columns=["late", "new"], severity="warning")
    assert accept(finding, (Acceptance(code=finding.code, columns="late", severity="critical", reason="r"),)) == finding
