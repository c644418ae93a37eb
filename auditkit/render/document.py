"""Fill the templates. The outcome is Quarto Markdown with no executable cell, and the figures it names."""

import itertools
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from auditkit.checks.catalogue import CHECKS
from auditkit.display import scores, text
from auditkit.errors import InputError
from auditkit.render.environment import environment, one_line, source_of
from auditkit.render.quote import quote_of
from auditkit.results import AddedCheck, Results
from auditkit.results.records import Evidence, Finding, NotRun

# Control characters, which escaping removes from users' text, so that only a template can print them.
FIGURE_NUMBER = Markup("\x01")
APPENDIX_MARK = Markup("\x02")
"""Stands on both sides of what a section sends to the appendix."""


@dataclass(frozen=True)
class Worded:
    """A finding with the words that its template gives it."""

    finding: Finding
    number: int
    section: str | None
    title: Markup
    detail: Markup
    remedy: Markup
    how: Markup
    """The flag or the line of a study that carries out the remedy."""


@dataclass(frozen=True)
class Section:
    key: str
    check: Evidence | NotRun
    title: str
    question: Markup
    answer: Markup
    next_step: Markup
    status: str
    findings: list[Worded]
    body: Markup
    appendix: Markup


@dataclass(frozen=True)
class Document:
    title: str
    markdown: str
    figures: tuple[str, ...]
    css: str


def _status(check: Evidence | NotRun, findings: list[Worded], undecided: bool) -> str:
    """The findings come worst first."""
    if findings and findings[0].finding.severity != "note":
        return findings[0].finding.severity
    if isinstance(check, NotRun):
        return check.status if check.applies else "not_applicable"
    if any(worded.finding.accepted for worded in findings):
        return "accepted"
    if check.in_doubt:
        return "doubt"
    if undecided:
        return "open"
    return "note" if findings else "ok"


class Templates:
    """The packaged templates, with any of them replaced by a file of the same name in `overrides`."""

    def __init__(self, results: Results, overrides: Path | None = None) -> None:
        headline = results.headline
        self.results = results
        self.overridden = overrides is not None
        self.environment = environment(overrides)
        self.available = set(self.environment.list_templates())
        self.described = {
            check.name: AddedCheck(
                name=check.name, title=check.heading, question=check.question, codes=tuple(check.codes)
            )
            for check in CHECKS
        } | {check.name: check for check in results.added_checks}
        self.quote = quote_of(results)
        self.environment.filters |= {
            function.__name__: partial(function, metric=headline.metric) for function in scores.FILTERS
        }
        self.environment.globals |= {
            "results": results,
            "data": results.data,
            "headline": headline,
            "quote": self.quote,
            "study": results.provenance.study,
            "cutoffs": results.cutoffs,
            "metric": scores.metric_name(headline.metric, headline.label),
            "loss": scores.is_loss(headline.metric),
            "figure_number": FIGURE_NUMBER,
            "appendix_mark": APPENDIX_MARK,
        }
        self.findings = [self._worded(finding, number) for number, finding in enumerate(results.findings, 1)]
        self.environment.globals["findings"] = self.findings
        self.sections = [self._section(key, check) for key, check in results.checks]
        self.review = [self._section(key, check) for key, check in results.review]
        self.environment.globals |= {"sections": self.sections, "review": self.review}

    def module(self, name: str, **values: Any) -> Any:
        try:
            return self.environment.get_template(name).make_module(values)
        except jinja2.TemplateNotFound as error:
            raise InputError(f"There is no template {error.name}. Check the names in your own templates.") from None
        except jinja2.TemplateError as error:
            if not self.overridden:
                raise
            raise InputError(f"The template {name}, or one that it includes, is faulty: {error}") from error

    def _either(self, name: str, fallback: str) -> str:
        return name if name in self.available else fallback

    def _worded(self, finding: Finding, number: int) -> Worded:
        section = next((name for name, about in self.described.items() if finding.code in about.codes), None)
        folder = f"checks/{section}" if section else "marks"
        words = self.module(self._either(f"{folder}/{finding.code}.j2", "parts/own_words.j2"), f=finding)
        return Worded(
            finding=finding,
            number=number,
            section=section,
            title=one_line(words.title),
            detail=one_line(words.detail),
            remedy=one_line(words.remedy),
            how=one_line(getattr(words, "how", "")),
        )

    def _section(self, key: str, check: Evidence | NotRun) -> Section:
        if key not in self.described:
            raise InputError(f"The results hold an unknown check, {key!r}. They may come from a newer auditkit.")
        about = self.described[key]
        template = self._either(f"checks/{key}/section.qmd.j2", "parts/own_section.qmd.j2")
        part = self.module(template if check.status == "done" else "parts/not_run.qmd.j2", check=check, about=about)
        findings = [worded for worded in self.findings if worded.section == key]
        pieces = str(part).split(APPENDIX_MARK)
        return Section(
            key=key,
            check=check,
            title=about.title,
            question=one_line(about.question),
            answer=one_line(part.answer),
            next_step=one_line(part.next_step),
            status=_status(check, findings, bool(getattr(part, "open", False))),
            findings=findings,
            body=Markup("\n\n".join(pieces[0::2]).strip()),
            appendix=Markup("\n\n".join(pieces[1::2]).strip()),
        )

    def fill(self, name: str, **values: Any) -> str:
        numbers = itertools.count(1)
        filled = re.sub(FIGURE_NUMBER, lambda _: str(next(numbers)), str(self.module(name, **values)))
        return re.sub(r"\n{3,}", "\n\n", filled).strip() + "\n"

    def document(self, logo: str | None = None, downloads: dict[str, str] | None = None) -> Document:
        """`downloads` gives the files to offer, each with the name under which it is saved."""
        markdown = self.fill("report.qmd.j2", logo=logo, downloads=downloads or {})
        figures = tuple(re.findall(r"^!\[\]\(figures/([\w-]+)\)", markdown, re.MULTILINE))
        return Document(
            text.printable(self.results.title), markdown, figures, source_of(self.environment, "report.css")
        )
