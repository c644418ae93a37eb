"""Fill the templates. The outcome is Quarto Markdown with no executable cell, and the figures it names."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from auditkit.checks.catalogue import CHECKS
from auditkit.display import text
from auditkit.errors import InputError
from auditkit.io.formats import PACKAGED
from auditkit.render.fields import fields_of
from auditkit.render.overrides import check_overrides
from auditkit.results import AddedCheck, Results
from auditkit.results.records import Finding


@dataclass(frozen=True)
class Worded:
    """A finding with the words that its template gives it."""

    finding: Finding
    title: Markup
    detail: Markup
    remedy: Markup


@dataclass(frozen=True)
class Section:
    key: str
    check: Any
    title: str
    question: Markup
    answer: Markup
    next_step: Markup
    status: str
    body: Markup


@dataclass(frozen=True)
class Document:
    title: str
    markdown: str
    figures: tuple[str, ...]
    css: str


def _one_line(markup: Any) -> Markup:
    return Markup(re.sub(r" ?\n\s*", " ", str(text.escape(markup)).strip()))


def environment(overrides: Path | None) -> jinja2.Environment:
    if overrides is not None:
        check_overrides(overrides)
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*filter(None, [overrides]), PACKAGED]),
        autoescape=True,
        finalize=text.escape,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters |= {**text.FILTERS, "line": _one_line, "fields": fields_of}
    return made


class Templates:
    """The packaged templates, with any of them replaced by a file of the same name in `overrides`."""

    def __init__(self, results: Results, overrides: Path | None = None) -> None:
        self.results = results
        self.figures = list[str]()
        self.overridden = overrides is not None
        self.environment = environment(overrides)
        self.available = set(self.environment.list_templates())
        self.environment.globals |= {
            "results": results,
            "data": results.data,
            "headline": results.headline,
            "study": results.provenance.study,
            "cutoffs": results.cutoffs,
            "metric": results.headline.label,
            "next_figure": self._next_figure,
        }
        self.described = {
            check.name: AddedCheck(
                name=check.name, title=check.heading, question=check.question, codes=tuple(check.codes)
            )
            for check in CHECKS
        } | {check.name: check for check in results.added_checks}
        self.findings = [self._worded(finding) for finding in results.findings]
        self.environment.globals["findings"] = self.findings
        self.sections = [self._section(key, check) for key, check in results.checks]
        self.review = [self._section(key, check) for key, check in results.review]
        self.environment.globals |= {"sections": self.sections, "review": self.review}

    def _next_figure(self, name: str) -> int:
        self.figures.append(name.replace(".", "-"))
        return len(self.figures)

    def module(self, name: str, **values: Any) -> Any:
        try:
            return self.environment.get_template(name).make_module(values)
        except jinja2.TemplateNotFound:
            raise InputError(f"There is no template {name}. The results may come from a newer auditkit.") from None
        except jinja2.TemplateError as error:
            if not self.overridden:
                raise
            raise InputError(f"The template {name}, or one that it includes, is faulty: {error}") from error

    def _first_of(self, *names: str) -> str:
        """The first of these templates that exists, or else the last."""
        return next((name for name in names if name in self.available), names[-1])

    def _worded(self, finding: Finding) -> Worded:
        owners = [f"checks/{name}" for name, about in self.described.items() if finding.code in about.codes]
        folder = owners[0] if owners else "marks"
        words = self.module(self._first_of(f"{folder}/{finding.code}.j2", "parts/own_words.j2"), f=finding)
        return Worded(finding, _one_line(words.title), _one_line(words.detail), _one_line(words.remedy))

    def _section(self, key: str, check: Any) -> Section:
        if key not in self.described:
            raise InputError(f"The results hold an unknown check, {key!r}. They may come from a newer auditkit.")
        about = self.described[key]
        template = self._first_of(f"checks/{key}/section.qmd.j2", "parts/own_section.qmd.j2")
        part = self.module(template if check.status == "done" else "parts/not_run.qmd.j2", check=check, about=about)
        own = [finding for finding in self.results.findings if finding.code in about.codes]
        worst = next((finding.severity for finding in own if finding.severity != "note"), None)
        status = worst or (check.status if check.status != "done" else "open" if getattr(part, "open", False) else "ok")
        question, answer, step = (_one_line(words) for words in (about.question, part.answer, part.next_step))
        return Section(key, check, about.title, question, answer, step, status, Markup(str(part)))

    def fill(self, name: str, **values: Any) -> str:
        return re.sub(r"\n{3,}", "\n\n", str(self.module(name, **values))).strip() + "\n"

    def source(self, name: str) -> str:
        assert self.environment.loader is not None
        return self.environment.loader.get_source(self.environment, name)[0]

    def document(self, logo: str | None = None, downloads: tuple[str, ...] = ()) -> Document:
        markdown = self.fill("report.qmd.j2", logo=logo, downloads=downloads)
        return Document(text.printable(self.results.title), markdown, tuple(self.figures), self.source("report.css"))
