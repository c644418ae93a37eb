"""Read study.yml."""

from pathlib import Path
from typing import Any

import yaml

from auditkit.errors import InputError
from auditkit.study import Study, build_study


class _TextLoader(yaml.BaseLoader):
    """Reads every scalar as text, so that a label `no` or a column `010` stays as typed."""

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


def load_study(path: Path) -> tuple[Study, Path]:
    """Read a study file or folder. Returns the study and the folder that its paths start from."""
    file = path / "study.yml" if path.is_dir() else path
    try:
        settings = yaml.load(file.read_bytes(), Loader=_TextLoader)
    except OSError as error:
        raise InputError(
            f"Cannot read {file}: {error.strerror}. Check the path, or start a study with `auditkit init`."
        ) from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{file.name}{line} is not valid YAML: {error.problem}.") from None
    except yaml.YAMLError:
        raise InputError(f"{file.name} is not UTF-8 text. Save it as UTF-8.") from None
    return build_study(settings, file.name), file.parent
