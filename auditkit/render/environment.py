"""Jinja, set up so that whatever a template prints is escaped."""

import re
from pathlib import Path
from types import CodeType
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup

from auditkit.display import scores, text
from auditkit.io.formats import PACKAGED
from auditkit.render.fields import fields_of
from auditkit.render.overrides import check_overrides


class _Compiled(jinja2.BytecodeCache):
    """Each report needs an environment of its own, and compiling the templates takes longer than filling them."""

    def __init__(self) -> None:
        self.code: dict[tuple[str, str], CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self.code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self.code[bucket.key, bucket.checksum] = bucket.code


_COMPILED = _Compiled()


def one_line(markup: Any) -> Markup:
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
        bytecode_cache=_COMPILED,
    )
    made.filters |= text.FILTERS
    made.filters |= {function.__name__: function for function in scores.FILTERS}
    made.filters |= {"line": one_line, "fields": fields_of, "metric_name": scores.metric_name}
    return made


def source_of(jinja: jinja2.Environment, name: str) -> str:
    """A file among the templates, as it is."""
    assert jinja.loader is not None
    return jinja.loader.get_source(jinja, name)[0]
