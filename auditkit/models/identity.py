"""A hash of an estimator and of all the code that it runs, under which its fits may be kept on disk.

Libraries count by their version. The user's own functions and classes count by their bytecode and by every value
that they refer to. A stale fit would be a wrong result, so code that could read anything else has no identity.
"""

import dis
import hashlib
import io
import pickle
import re
import sys
import types
from collections.abc import Iterator
from typing import Any

from auditkit.data.digest import digest
from auditkit.environment import MODEL_LIBRARIES, root_of

PURE_MODULES = {
    *MODEL_LIBRARIES,
    *("abc", "builtins", "collections", "copy", "copyreg", "datetime", "enum", "functools", "itertools", "math"),
    *("numbers", "operator", "re", "string", "typing", "unicodedata", "warnings"),
}
"""These only compute, but for the names below."""
LOOKS_OUTSIDE = re.compile(
    r"(read|load|fetch|scan|open|import)(_\w+)?|load\w+|\w*from(file|txt|regex)|memmap|io|os|sys|datasets|parquet"
    r"|ExcelFile|HDFStore|Booster|DMatrix|Dataset|Pool|DataSource|\w+_model|model_file"
    r"|(utc)?now|today|random|sample|rvs|hash|id|input|eval|exec|query|globals|vars|getattr|get_option|options"
    r"|__(import|globals|builtins|subclasses)__"
)
"""Names by which code reaches a file, the clock, a shared generator, or code that it does not name."""
NOT_OUTSIDE = {"linear_model"}
BOOKKEEPING = {"__dict__", "__weakref__", "__doc__", "__annotations__", "__slotnames__", "__firstlineno__", "_abc_impl"}
OWN_PICKLING = {"__getstate__", "__reduce__", "__reduce_ex__"}
COMPILED = (types.MethodDescriptorType, types.WrapperDescriptorType)


class _Opaque(Exception):
    """What this part does cannot be told from the part."""


def _is_pure(module: str | None) -> bool:
    return root_of(module or "builtins") in PURE_MODULES


def _require_inward(name: str) -> None:
    if name not in NOT_OUTSIDE and LOOKS_OUTSIDE.fullmatch(name):
        raise _Opaque(name)


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _instructions(constant)


def _globals_read(function: types.FunctionType) -> dict[str, Any]:
    found = {}
    for step in _instructions(function.__code__):
        if step.opname in ("STORE_GLOBAL", "DELETE_GLOBAL", "IMPORT_NAME"):
            raise _Opaque(step.opname)
        if step.opcode in dis.hasname:
            _require_inward(step.argval)
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in function.__globals__:
            found[step.argval] = function.__globals__[step.argval]
    return found


def _bytecode(code: types.CodeType) -> tuple[Any, ...]:
    """Without its file and line numbers, so that a comment costs no refit."""
    if {"now", "today"} & {constant for constant in code.co_consts if isinstance(constant, str)}:
        raise _Opaque("the clock")
    constants = [sorted(map(repr, value)) if isinstance(value, frozenset) else value for value in code.co_consts]
    signature = (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags)
    names = (code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars)
    return code.co_code, code.co_exceptiontable, constants, signature, names


def _function(function: types.FunctionType) -> tuple[Any, ...]:
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    # A library's wrapper around the user's function counts by what it wraps.
    read = {} if _is_pure(function.__globals__.get("__name__", "?")) else _globals_read(function)
    return function.__code__, function.__defaults__, function.__kwdefaults__, enclosed, read, vars(function)


def _class(kind: type) -> tuple[Any, ...]:
    members = {name: value for name, value in vars(kind).items() if name not in BOOKKEEPING}
    compiled = any(isinstance(value, COMPILED) for value in members.values())
    if compiled or OWN_PICKLING & members.keys() or root_of(kind.__module__) in sys.stdlib_module_names - {"__main__"}:
        raise _Opaque(kind.__name__)
    return kind.__qualname__, type(kind), kind.__bases__, members


def _is_a_librarys(function: types.FunctionType) -> bool:
    homes = (function.__module__, function.__globals__.get("__name__", "?"))
    return all(map(_is_pure, homes)) and "<" not in function.__qualname__


class _Describer(pickle.Pickler):
    """Writes out what a pickle would only name. The result is hashed, and never loaded."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.modules: set[str] = set()

    def _contents(self, part: Any) -> Any:
        """None for a part that a pickle covers."""
        if isinstance(part, types.FunctionType) and not _is_a_librarys(part):
            return _function(part)
        if isinstance(part, type) and not _is_pure(part.__module__):
            return _class(part)
        if isinstance(part, types.CodeType):
            return _bytecode(part)
        if isinstance(part, property):
            return part.fget, part.fset
        if isinstance(part, staticmethod | classmethod):
            return type(part).__name__, part.__func__
        is_module = isinstance(part, types.ModuleType)
        module = part.__name__ if is_module else getattr(part, "__module__", None)
        # Such as a cached or compiled function: a library's object that stands for other code.
        if not _is_pure(module) and _is_pure(type(part).__module__):
            raise _Opaque(module)
        if is_module or isinstance(part, type | types.FunctionType | types.BuiltinFunctionType):
            _require_inward(part.__name__.rpartition(".")[2])
        self.modules.add(root_of(module or "builtins"))
        return (module,) if is_module else None

    def reducer_override(self, part: Any) -> Any:
        contents = self._contents(part)
        # As the state of an empty object, so that a function or class may refer to itself.
        return NotImplemented if contents is None else (object, (), contents)


def identity_of(estimator: Any) -> str | None:
    stream = io.BytesIO()
    describer = _Describer(stream)
    try:
        describer.dump(estimator)
    except Exception:  # Opaque, or not to be pickled at all, for which objects raise what they like.
        return None
    libraries = sorted(describer.modules & MODEL_LIBRARIES)
    versions = [(name, sys.modules[name].__version__) for name in libraries]
    return digest(hashlib.sha256(stream.getvalue()).hexdigest(), versions)
