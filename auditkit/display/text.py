"""How values become words. Whatever a template prints is escaped here, unless it is marked as markup."""

import datetime
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import yaml
from markupsafe import Markup

from auditkit.stats.estimates import Difference, Estimate

LONGEST_NAME = 36
MOST_PLACES = 10
"""Beyond these decimals lies the rounding of the arithmetic, which is shown as 0."""
MONTHS = (
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)
_SIGNS = re.compile(r"""[!"#$&*+<=>@\[\\\]^`{|}~]|(?<![^\W_])[-'_:/]|[-'_/](?![^\W_])|\.(?=\.)""")
_DIRECTION_MARKS = set("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: str) -> str:
    return "".join(
        " " if unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") else letter
        for letter in text
        if letter not in _DIRECTION_MARKS
    )


def escape(value: Any) -> Markup:
    """Text that stays text in Markdown, in Quarto and in HTML."""
    if isinstance(value, Markup):
        return value
    return Markup(_SIGNS.sub(lambda sign: f"&#{ord(sign[0])};", printable(str(value))))


def shorten(text: str, longest: int = LONGEST_NAME) -> str:
    """Cut in the middle: long names tend to differ at the end."""
    tail = longest // 3
    return text if len(text) <= longest else f"{text[: longest - tail - 1]}…{text[-tail:]}"


def span(text: Any, style: str) -> Markup:
    return Markup(f"[{escape(text)}]{{.{style}}}")


def name(text: str, whole: bool = False) -> Markup:
    return span(text if whole else shorten(text), "name")


def series(items: Iterable[Any], most: int | None = None) -> Markup:
    """A, B and C; or, past `most`, A, B and 5 more."""
    words: list[str] = [escape(item) for item in items]
    if most is not None and len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return Markup(" and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])))


def names(texts: Iterable[str], most: int | None = 4, whole: bool = False) -> Markup:
    # Bare, a column called 59 would read as a count.
    return series((name(f"“{text}”" if text.isdigit() else text, whole) for text in texts), most)


def digits(*estimates: Estimate) -> int:
    """The decimal places that the least noisy of these estimates can bear."""
    margins = [estimate.margin for estimate in estimates if estimate.margin > 0]
    if not margins:
        return 3
    places = math.ceil(-math.log10(min(margins) / 3))
    largest = max(abs(end) for estimate in estimates for end in (estimate.low, estimate.high))
    places = min(places, 3 - math.floor(math.log10(largest)))
    return max(places, 2) if largest <= 1.5 else places


def number(value: float, places: int | None = None, signed: bool = False) -> str:
    """To `places` decimals, or else to two significant digits."""
    if places is None:
        places = 1 - math.floor(math.log10(abs(value))) if value else 0
    places = min(places, MOST_PLACES)
    rounded = round(value, places)
    text = f"{abs(rounded):,.{max(places, 0)}f}"
    if not rounded and places == MOST_PLACES:
        text = "0"
    return ("−" if rounded < 0 else "+" if signed and rounded else "") + text


def at_most(value: float, places: int) -> str:
    """An upper bound is rounded up, and never to nothing."""
    places = min(places, MOST_PLACES)
    return number(max(math.ceil(value * 10.0**places), 1) / 10.0**places, places)


def point(estimate: Estimate, places: int | None = None) -> str:
    return number(estimate.value, digits(estimate) if places is None else places, isinstance(estimate, Difference))


def limits(estimate: Estimate, places: int | None = None) -> str:
    if not estimate.enough:
        return "too few to judge"
    places = digits(estimate) if places is None else places
    signed = isinstance(estimate, Difference)
    return f"{number(estimate.low, places, signed)}\u00a0to {number(estimate.high, places, signed)}"


def estimate(value: Estimate, places: int | None = None) -> str:
    return f"{point(value, places)} ({limits(value, places)})"


def percent(share: float) -> str:
    near_an_end = 0 < share < 0.095 or 0.995 <= share < 1
    text = number(100 * share, 1 if near_an_end else 0)
    return f"{text if text in ('0.0', '100.0') else text.removesuffix('.0')}%"


def percents(share: Estimate) -> str:
    ends = f"{percent(share.low)}\u00a0to {percent(share.high)}" if share.enough else "too few to judge"
    return f"{percent(share.value)} ({ends})"


def count(amount: int, noun: str = "", plural: str | None = None) -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}" if noun else f"{amount:,}"


def amount(value: float) -> str:
    """A sum of money or another quantity, to three significant digits and without an exponent."""
    return f"{float(f'{value:.3g}'):,.{MOST_PLACES}f}".rstrip("0").removesuffix(".").replace("-", "−")


def long_date(date: datetime.date) -> str:
    """In English, whatever the locale."""
    return f"{date.day} {MONTHS[date.month - 1]} {date.year}"


def exact(value: Any) -> str:
    """A setting as the user would type it."""
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def arguments(params: dict[str, Any]) -> Markup:
    return span(", ".join(f"{key}={value!r}" for key, value in params.items()), "code")


def setting(settings: dict[str, Any]) -> Markup:
    """One line that can be pasted into study.yml."""
    text = yaml.safe_dump(settings, default_flow_style=True, allow_unicode=True, sort_keys=False, width=2**30)
    return span(text.strip()[1:-1], "code")


def sentence(text: Any) -> Markup:
    words = str(escape(text))
    return Markup(words[:1].upper() + words[1:])


def common_digits(estimates: Sequence[Estimate]) -> int:
    """Places for a column of a table: those of its middle row, by noise."""
    noisy = sorted((entry for entry in estimates if entry.margin > 0), key=lambda entry: entry.margin)
    return digits(*noisy[(len(noisy) - 1) // 2 :][:1])


FILTERS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (
        span,
        name,
        names,
        series,
        digits,
        common_digits,
        number,
        at_most,
        point,
        limits,
        estimate,
        percent,
        percents,
        count,
        amount,
        long_date,
        exact,
        arguments,
        setting,
        sentence,
    )
}
