"""Read study.yml."""

from pathlib import Path
from typing import Any

import yaml

from auditkit.errors import InputError
from auditkit.study import Study, build_study

MAX_SIZE = 1_000_000
"""In bytes for the file, and in letters once each alias is written out."""
MAX_DEPTH = 30
HINTS = {
    b"```": "Remove the ``` lines around it.",
    b"\xc2\xa0": "It holds no-break spaces, as text from a web page does. Type them again as plain spaces.",
    b"\n\t": "Indent with spaces, not tabs.",
}


class _TextLoader(yaml.BaseLoader):
    """Reads every scalar as text, so that a label `no` or a column `010` stays as typed."""

    def construct_document(self, node: yaml.Node) -> Any:
        _require_bounded(node)
        return super().construct_document(node)

    def construct_scalar(self, node: yaml.ScalarNode) -> Any:
        unset = not node.style and node.value in ("null", "~")
        return None if unset else super().construct_scalar(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """A block or a list that is given twice is joined, so that each line from a report can be pasted in."""
        kept: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            earlier = kept.setdefault(str(key.value), (key, value))[1]
            if earlier is value:
                continue
            if isinstance(value, yaml.ScalarNode) or type(value) is not type(earlier):
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
            kept[str(key.value)] = key, type(value)(value.tag, earlier.value + value.value, None, None)
        return super().construct_mapping(yaml.MappingNode(node.tag, list(kept.values())), deep)


def _require_bounded(root: yaml.Node) -> None:
    """Aliases let a few lines stand for billions of values, or for themselves."""
    size = 0
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        size += 1 + len(node.value)
        if size > MAX_SIZE or depth > MAX_DEPTH:
            raise RecursionError
        if isinstance(node, yaml.SequenceNode):
            pending += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            pending += [(part, depth + 1) for pair in node.value for part in pair]


def _read(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            text = stream.read(MAX_SIZE + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read {file}: {error.strerror}. Check the path, or start a study with `auditkit init`."
        ) from None
    if len(text) > MAX_SIZE:
        raise InputError(f"{file.name} is over {MAX_SIZE:,} bytes, too large for a study. Is it the right file?")
    return text


def load_study(path: Path) -> tuple[Study, Path]:
    """Read a study file or folder. Returns the study and the folder that its paths start from."""
    file = path / "study.yml" if path.is_dir() else path
    text = _read(file)
    try:
        settings = yaml.load(text, Loader=_TextLoader)
    except RecursionError:
        raise InputError(
            f"{file.name} nests or expands far beyond what a study needs. Check its brackets and aliases (*name)."
        ) from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hints = "".join(f" {hint}" for sign, hint in HINTS.items() if sign in text)
        raise InputError(f"{file.name}{line} is not valid YAML: {error.problem}.{hints}") from None
    except yaml.YAMLError:
        raise InputError(f"{file.name} is not UTF-8 text. Save it as UTF-8.") from None
    if not settings:
        raise InputError(f"{file.name} is empty. Start a study with `auditkit init`.")
    return build_study(settings, file.name), file.parent
