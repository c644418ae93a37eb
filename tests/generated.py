"""The files of the manual that are printed from the code. `make generated` rewrites them."""

import json

from auditkit.cutoffs import EFFORTS, Cutoffs, Effort
from auditkit.results import Results
from tests.helpers import ROOT


def cutoffs():
    lines = ["# Cut-offs and effort", "", "Every audit stores the cut-offs that it used in `results.json`.", ""]
    lines += ["| Cut-off | Value | Meaning |", "|---|--:|---|"]
    lines += [f"| `{name}` | {field.default:g} | {field.description} |" for name, field in Cutoffs.model_fields.items()]
    lines += ["", "Effort changes how much work is done, never a cut-off.", ""]
    lines += [f"| Budget | {' | '.join(EFFORTS)} |", "|---|" + "--:|" * len(EFFORTS)]
    for name, field in Effort.model_fields.items():
        lines.append(f"| {field.description} | {' | '.join(f'{getattr(e, name):,}' for e in EFFORTS.values())} |")
    return "\n".join(lines) + "\n"


def contents():
    schema = json.dumps(Results.model_json_schema(mode="serialization"), indent=1, ensure_ascii=False) + "\n"
    return {ROOT / "docs/cutoffs.md": cutoffs(), ROOT / "docs/results.schema.json": schema}


if __name__ == "__main__":
    for file, text in contents().items():
        file.write_text(text, encoding="utf-8")
