"""Decide what each column is, from its values and its name. The target plays no part."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from auditkit.data.assemble import Assembled, is_numeric
from auditkit.results.summary import Role
from auditkit.study import Study

FEATURE_ROLES = ("number", "category")
ID_WORDS = {"id", "uid", "uuid", "guid"}
KEY_STARTS = ID_WORDS | {"idx", "unnamed", "row"}
"""A name that starts with num or number counts something, as in num_visits."""
KEY_ENDS = KEY_STARTS | {"key", "index", "no", "nr", "num", "number"}
RUN_TOGETHER_KEY = re.compile(
    r"(acct|account|app|application|card|case|claim|client|contract|cust|customer|device|doc|emp|employee|event|invoice|"
    r"item|loan|member|order|passenger|patient|person|policy|product|rec|record|ref|row|sample|seq|serial|session|"
    r"student|subject|ticket|trans|transaction|txn|user|visit)(id|num)"
)
"""Names such as CLIENTNUM. The ending alone would also take paid, grid and annum."""
MANY_LEVELS = 20


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def _is_numeric_key(name: str, values: pd.Series, distinct: int, unique: bool) -> bool:
    if distinct <= MANY_LEVELS or (values % 1 != 0).any():
        return False
    words = _words(name) or [""]
    if words[-1] in ID_WORDS and (unique or distinct > 5 * MANY_LEVELS):
        return True
    if not unique:
        return False
    named = words[0] in KEY_STARTS or words[-1] in KEY_ENDS or bool(RUN_TOGETHER_KEY.fullmatch(words[-1]))
    low = float(values.min())
    high = float(values.max())
    counts_rows = high - low < 1.5 * distinct
    # Quantities spread over lengths; serial numbers are all as long as each other.
    long_codes = low >= 1e7 and len(str(int(low))) == len(str(int(high)))
    return named or counts_rows or long_codes or bool(np.all(np.diff(values.to_numpy(float)) > 0))


def find_role(name: str, column: pd.Series, distinct_rows: int) -> Role:
    """`distinct_rows` leaves out whole-row copies, which repeat an identifier without making it less of one."""
    values = column.dropna()
    distinct = values.nunique()
    if distinct == 0:
        return "empty"
    if distinct == 1 and len(values) == len(column):
        return "constant"
    if pd.api.types.is_datetime64_any_dtype(values):
        return "date"
    filled = len(values) * distinct_rows / len(column)
    unique = distinct >= 0.98 * filled and len(values) >= 0.9 * len(column)
    if is_numeric(values):
        is_key = not pd.api.types.is_bool_dtype(values) and _is_numeric_key(name, values, distinct, unique)
        return "identifier" if is_key else "number"
    named_key = (_words(name) or [""])[-1] in ID_WORDS and distinct > 5 * MANY_LEVELS
    if named_key or (distinct > MANY_LEVELS and distinct > filled / 2):
        sample = values.iloc[:1000].astype(str)
        return "text" if sample.str.contains(" ").mean() > 0.5 else "identifier"
    return "category"


def assign_roles(rows: Assembled, study: Study) -> dict[str, Role]:
    """A role for every column: the study's where it gives one, else the one found."""
    frame = rows.frame.iloc[: rows.known]
    distinct_rows = pd.util.hash_pandas_object(frame, index=False).nunique()
    roles = {name: find_role(name, frame[name], distinct_rows) for name in frame.columns}
    for name in study.keep:
        roles[name] = "number" if is_numeric(frame[name]) or roles[name] == "date" else "category"
    roles |= dict.fromkeys(study.categorical, "category")
    unavailable = set(study.leakage.unavailable)
    unavailable |= {name for name, lineage in rows.lineage.items() if unavailable & set(lineage.sources)}
    champions = set(study.champion_scores)
    champions |= {name for name, lineage in rows.lineage.items() if champions & set(lineage.sources)}
    if study.rounds:
        listed = {name for _, columns in rows.rounds for name in columns}
        roles |= {name: "unused" for name, role in roles.items() if role in FEATURE_ROLES and name not in listed}
    declared: list[tuple[Role, Iterable[str | None]]] = [
        ("unavailable", unavailable),
        ("dropped", study.drop),
        ("scores", study.scores),
        ("champion", champions),
        ("weight", [study.weight]),
        ("time", [study.time]),
        ("group", [study.group]),
        ("target", [study.target]),
    ]
    for role, names in declared:
        stays = study.keep if role in ("time", "group") else ()
        roles |= {name: role for name in names if name is not None and name not in stays}
    return roles
