"""The files of the manual that are printed from the list of checks. `make generated` rewrites them."""

import json
import re

from pydantic import ConfigDict, create_model

from auditkit.checks.catalogue import CHECKS
from auditkit.results import Results
from auditkit.results.records import NotRun
from auditkit.stats.cutoffs import SHARED
from auditkit.study.effort import EFFORTS, Effort
from tests.helpers import ROOT


def cutoffs():
    lines = ["# Cut-offs and effort", "", "Every audit stores the cut-offs that it used in `results.json`.", ""]
    lines += ["| Check | Cut-off | Value | Meaning |", "|---|---|--:|---|"]
    for owner, declared in [("Several", SHARED), *((check.heading, check.cutoffs) for check in CHECKS)]:
        for name, field in type(declared).model_fields.items():
            lines.append(f"| {owner} | `{name}` | {field.default:g} | {field.description} |")
    lines += ["", "Effort changes how much work is done, never a cut-off.", ""]
    lines += [f"| Budget | {' | '.join(EFFORTS)} |", "|---|" + "--:|" * len(EFFORTS)]
    for name, field in Effort.model_fields.items():
        lines.append(
            f"| `{name}`: {field.description} | {' | '.join(f'{getattr(e, name):,}' for e in EFFORTS.values())} |"
        )
    return "\n".join(lines) + "\n"


def methods():
    lines = ["| Question | Check | Stored under |", "|---|---|---|"]
    for check in CHECKS:
        place = "checks" if check.core else "review"
        lines.append(f"| {check.question} | [`{check.name}`](checks/{check.name}.md) | `{place}` |")
    page = (ROOT / "docs/methods.md").read_text("utf-8")
    return re.sub(r"^\| Question \| Check \|.*?\n\n", "\n".join(lines) + "\n\n", page, flags=re.M | re.S)


def schema():
    def sections(name, core):
        fields = {check.name: (check.evidence | NotRun, ...) for check in CHECKS if check.core == core}
        return create_model(name, __config__=ConfigDict(extra="allow"), **fields)

    whole = create_model("Results", __base__=Results, checks=sections("Checks", True), review=sections("Review", False))
    published = whole.model_json_schema(mode="serialization")
    # An audit that is older than a check lacks its section.
    del published["$defs"]["Review"]["required"]
    return json.dumps(published, indent=1, ensure_ascii=False) + "\n"


def contents():
    return {
        ROOT / "docs/cutoffs.md": cutoffs(),
        ROOT / "docs/methods.md": methods(),
        ROOT / "docs/results.schema.json": schema(),
    }


if __name__ == "__main__":
    for file, text in contents().items():
        file.write_text(text, encoding="utf-8")
