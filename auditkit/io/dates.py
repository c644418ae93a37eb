"""Dates written as text."""

from dataclasses import dataclass

import pandas as pd

from auditkit.compat import TEXT
from auditkit.errors import InputError
from auditkit.io.notation import TYPED_GAPS, as_text, counted

DATETIME = "datetime64[us]"
DAY_FIRST_FIX = "Set data.day_first to true or false."

_PARTS = r"^(\d{1,4}|[A-Za-z]{3,9})(?:st|nd|rd|th)?[-/. ]+(\d\d?|[A-Za-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(\d{1,4}),?"
_VERSION = r"(?:\d\.\d\d?|\d\d\.\d)\.\d\d?"
_TIMES = (
    "",
    " %H:%M",
    " %H:%M:%S",
    " %H:%M:%S.%f",
    " %H:%M:%S%z",
    " %H:%M:%S %z",
    " %I:%M %p",
    " %I:%M:%S %p",
)
_NAMED = ("%d-%b", "%d-%B", "%b-%d", "%B-%d")


@dataclass(frozen=True)
class Dates:
    values: pd.Series
    """NaT for a text that is no date."""
    day_first: bool | None
    """The order that was set or that the texts show."""
    ambiguous: bool = False
    """Day and month could as well be swapped."""


def look_like_dates(texts: pd.Series) -> bool:
    sample = texts.head(200)
    return bool((sample.str.match(_PARTS, na=False) & ~sample.str.fullmatch(_VERSION, na=False)).mean() > 0.5)


def read_dates(texts: pd.Series, day_first: bool | None) -> Dates:
    """Read distinct texts."""
    texts = texts.str.replace(_PARTS, r"\1-\2-\3", regex=True).str.replace(" (?:UTC|GMT)$", "", regex=True)
    year_first = texts.str.match(r"\d{4}-", na=False)
    dates = _parse(texts.where(year_first), "ISO8601")
    dates = _fill(dates, texts.where(year_first), ["%Y-%m-%d"])
    texts = texts.mask(year_first)
    dates = _fill(dates, texts, [f"{start}-{year}" for start in _NAMED for year in ("%Y", "%y")])
    by_day, by_month = (_fill(dates, texts, [f"{start}-%Y", f"{start}-%y"]) for start in ("%d-%m", "%m-%d"))
    if day_first is not None:
        return Dates(by_day if day_first else by_month, day_first)
    # One date that fits only one order settles it, unless another fits only the other.
    only_day = (by_day.notna() & by_month.isna()).any()
    only_month = (by_month.notna() & by_day.isna()).any()
    if only_day == only_month:
        return Dates(by_month, None, ambiguous=not by_day.equals(by_month))
    return Dates(by_day if only_day else by_month, bool(only_day))


def fit_both_orders(texts: pd.Series) -> bool:
    """Whether any one of them is two different dates, as 01/02/2024 is."""
    apart = read_dates(texts, day_first=True).values - read_dates(texts, day_first=False).values
    return bool((apart.dropna() != pd.Timedelta(0)).any())


def unknown_order(column: object) -> InputError:
    return InputError(f"The dates in column {column!r} do not settle whether day or month comes first. {DAY_FIRST_FIX}")


def _fill(dates: pd.Series, texts: pd.Series, days: list[str]) -> pd.Series:
    """Fill the gaps in `dates` from the texts that have one of these forms, with or without a time."""
    for form in (day + time for day in days for time in _TIMES):
        left = texts[dates.isna()].dropna()
        if left.empty:
            break
        if _parse(left.iloc[:: len(left) // 200 + 1], form).notna().any():
            dates = dates.fillna(_parse(left, form))
    return dates


def _parse(texts: pd.Series, form: str) -> pd.Series:
    texts = texts.mask(texts.isin(["now", "today"]))  # pandas would read the clock
    return pd.to_datetime(texts, format=form, errors="coerce", utc=True).dt.tz_localize(None).astype(DATETIME)


def as_dates(series: pd.Series, day_first: bool | None) -> pd.Series:
    """A tidied column as dates, or a refusal. Numbers (years, periods) are in order already and stay."""
    if series.dtype.kind in "Mif":
        return series
    text = series.astype(object).map(as_text, na_action="ignore").astype(TEXT)
    texts = pd.Series(text[~text.str.lower().isin(["", *TYPED_GAPS])].dropna().unique(), dtype=TEXT)
    reading = read_dates(texts, day_first)
    dates = reading.values
    if reading.ambiguous:
        raise unknown_order(series.name)
    for form in ("%b %Y", "%B %Y", "%b-%Y", "%m/%Y", "%Y/%m"):
        dates = dates.fillna(_parse(texts[dates.isna()], form))
    unread = text[text.isin(texts[dates.isna()])]
    if len(unread):
        check = "" if day_first is None else " Check data.day_first."
        raise InputError(
            f"Column {series.name!r} has {counted(len(unread), 'cell')} that cannot be read as a date, "
            f"such as {unread.iloc[0][:40]!r}.{check} Write dates as 2024-01-31, and list words for a gap "
            "in data.missing."
        )
    return dates.set_axis(texts).reindex(text).set_axis(series.index).rename(series.name)
