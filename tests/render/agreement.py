"""Find figures that a section's answer gives and its tables do not."""

import re

from auditkit.render.document import Templates
from auditkit.render.markdown import to_text

NAME = re.compile(r"\[[^\]]*\]\{\.(name|code)\}")
FIGURE = re.compile(r"(?<![\w.])(\d[\d,]*\.\d+%?|\d+%|\d{1,3}(?:,\d{3})+)")
BOUND = re.compile(r"(at most|up to|within|smaller than|of) (about )?[\d.,]+%?")


def figures(markdown):
    """Each measured figure as its value, its last digit's worth, and whether it is a percentage."""
    for found in FIGURE.findall(to_text(NAME.sub("", markdown))):
        digits = found.rstrip("%").replace(",", "")
        yield float(digits), 10.0 ** -len(digits.partition(".")[2]), found.endswith("%")


def disagreements(results):
    """Bounds are left out: they are rounded up, from intervals that a table need not show."""
    templates = Templates(results)
    found = []
    for section in templates.sections + templates.review:
        evidence = re.sub(r"[\x01|]", " ", f"{section.body}\n\n{section.appendix}")
        shown = list(figures(evidence))
        for value, step, is_share in figures(BOUND.sub("", str(section.answer))):
            if not any(
                abs(value - other) <= max(step, its_step) / 2 + 1e-9 and is_share == share
                for other, its_step, share in shown
            ):
                found.append((section.key, value))
    return found
