"""Run one check, and read its section as the report words it."""

import html

from auditkit.render.document import Templates
from tests.helpers import quick


def alone(check, frame, estimator=None, **settings):
    return quick(frame, estimator, only=[check], **settings)


def section(results, check):
    return Templates(results)._section(check, results.checks.get(check))


def words(markup):
    return " ".join(html.unescape(str(markup)).split())
