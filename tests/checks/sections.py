"""Run one check, and read its section as the report words it."""

import html

from auditkit.render.document import Templates
from tests.helpers import quick


def alone(check, frame, estimator=None, **settings):
    return quick(frame, estimator, only=[check], **settings)


def section(results, check):
    return next(entry for entry in Templates(results).sections if entry.key == check)


def words(markup):
    return " ".join(html.unescape(str(markup)).split())
