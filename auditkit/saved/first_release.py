"""Open a model that auditkit 0.1 saved.

Its file names classes that have since moved or changed. They are loaded as the stand-ins here, and then rebuilt.
"""

import json
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from auditkit.data import task
from auditkit.data.cleaning import DERIVE_STEP, rule_step
from auditkit.data.container import Container
from auditkit.io.schema import ColumnType, Schema
from auditkit.models import boosting, builtin, feed, preparation, supplied
from auditkit.models.held import Held
from auditkit.models.skops_file import load_skops
from auditkit.saved import model
from auditkit.study.blocks import CleaningRule

_UNCHANGED = tuple(f"auditkit.models.steps.{name}" for name in ("Cap", "ColumnFilter", "WeightOfEvidence"))


class _StandIn:
    def rebuilt(self) -> Any:
        fields = {name: part.rebuilt() if isinstance(part, _StandIn) else part for name, part in vars(self).items()}
        return self.build(fields)

    def build(self, old: dict[str, Any]) -> Any:
        raise NotImplementedError


class Task(_StandIn):
    def build(self, old: dict[str, Any]) -> task.Task:
        return task.Task(old["name"], old["classes"], old["originals"])


class Preparation(_StandIn):
    def build(self, old: dict[str, Any]) -> preparation.Preparation:
        return preparation.Preparation(**old)


class ConstantModel(_StandIn):
    def build(self, old: dict[str, Any]) -> builtin.ConstantModel:
        return builtin.ConstantModel(old["answer"], old["task"])


class ScikitModel(_StandIn):
    def build(self, old: dict[str, Any]) -> builtin.ScikitModel:
        return builtin.ScikitModel(old["estimator"], old["preparation"], old["linear"], old["task"])


class BoostedModel(_StandIn):
    def build(self, old: dict[str, Any]) -> boosting.BoostedModel:
        return boosting.BoostedModel(old["booster"], old["preparation"], old["task"], old["rounds"])


class SuppliedModel(_StandIn):
    def build(self, old: dict[str, Any]) -> supplied.SuppliedModel:
        return supplied.SuppliedModel(old["estimator"], old["feed"], old["codes"], old["task"], old["shapes"])


class Feed(_StandIn):
    def build(self, old: dict[str, Any]) -> feed.Feed:
        return feed.Feed(
            inputs=old["inputs"],
            # It gave a model the cells as auditkit reads them, never as they were saved.
            form=old["form"] if old["preparation"] else "typed",
            preparation=old["preparation"],
            held={name: Held.of(cells) for name, cells in old["held"].items()},
            categories={name: levels.tolist() for name, levels in old["categories"].items()},
            container=Container("numpy" if old["arrays"] else "file"),
        )


class Saved(_StandIn):
    def build(self, old: dict[str, Any]) -> model.Saved:
        """It knew only which columns were text once cleaned. The types of the others are still guessed."""
        text = {name: ColumnType(kind="text", levels=levels) for name, levels in old["text"].items()}
        rules = [CleaningRule(**rule) for rule in old["rules"]]
        replaced = {name for rule in rules for name in rule.replace}
        read = {name: text[name] for name in old["needed"] if name in text and name not in replaced}
        steps = [DERIVE_STEP, *map(rule_step, range(len(rules)))]
        return model.Saved(
            model=old["model"],
            task=old["task"],
            threshold=old["threshold"],
            categorical=old["categorical"],
            categories={},
            needed=old["needed"],
            schema=Schema(columns=read, **old["reading"]).model_dump_json(),
            made=dict.fromkeys(steps, Schema(columns=text).model_dump_json()),
            rules=old["rules"],
            derive=old["derive"],
        )


_STAND_INS = {kind.__name__ for kind in _StandIn.__subclasses__()}


def _redirected(node: dict[str, Any]) -> dict[str, Any]:
    if str(node.get("__module__")).startswith("auditkit.") and node.get("__class__") in _STAND_INS:
        node["__module__"] = __name__
    return node


def load(path: Path, trust: bool) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        with zipfile.ZipFile(path) as old, zipfile.ZipFile(copy, "w") as new:
            for name in old.namelist():
                content = old.read(name)
                if name == "schema.json":
                    content = json.dumps(json.loads(content, object_hook=_redirected)).encode()
                new.writestr(name, content)
        found = load_skops(copy, trust, (*_UNCHANGED, *(f"{__name__}.{name}" for name in _STAND_INS)))
    return found.rebuilt() if isinstance(found, Saved) else found
