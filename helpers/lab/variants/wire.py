"""What a variant would really send, and how two variants differ there. Nothing here reaches a server."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from ...base.cards import Block, Card, Displayable, Table, Text
from ...base.errors import ReplyError
from ...base.messages import say
from ...engines import LLM, scripted
from ...engines.scripted import ScriptedEngine
from ...engines.shared.engine import Call, Json
from ...engines.shared.schemas import given_schema, response_schema
from ...engines.shared.scope import scope
from ...engines.shared.structured import ask
from .edits import Variant, as_variant
from .examples import SHOWN
from .outline import Slot, outline_of


@cache
def _unconnected() -> LLM:
    return scripted()


def request_body(variant: Variant, llm: LLM | None = None) -> Json:
    """The body that the SDK builds for this variant, with {question} where the inquiry goes."""
    catcher = ScriptedEngine([""])
    with scope(engine_override=catcher, listeners=(), stop=None), suppress(ReplyError):
        system, prompt = variant.wording
        ask(llm or _unconnected(), prompt, variant.schema, system)
    return catcher.calls[0].body


def flatten(body: Json) -> dict[str, Any]:
    """A request as places and values, such as "tasks[].instruction.description"."""

    def walk(node: Any, path: str) -> Iterator[tuple[str, Any]]:
        if not isinstance(node, dict):
            yield path, node
            return
        for key, value in node.items():
            if key in ("properties", "$defs", "definitions"):
                path_of = path if key == "properties" else f"{path}.{key}"
                yield f"{path_of}.(order)".lstrip("."), list(value)
                for name, inner in value.items():
                    yield from walk(inner, f"{path_of}.{name}")
            elif key == "items":
                yield from walk(value, f"{path}[]")
            elif key == "anyOf":
                for number, branch in enumerate(value):
                    yield from walk(branch, f"{path}|{number}" if number else path)
            else:
                yield f"{path}.{key}".lstrip("."), value

    call = Call("", body)
    return {"(system)": call.system or None, "(prompt)": call.prompt} | dict(
        walk(given_schema(call) or response_schema(call) or {}, "")
    )


@dataclass(frozen=True)
class Change:
    path: str
    before: Any  # None: not sent
    after: Any


@dataclass(frozen=True)
class RequestDiff(Displayable):
    changes: tuple[Change, ...]
    warnings: tuple[str, ...]  # one for each edit that never reaches the model
    names: tuple[str, str] = ("A", "B")

    @property
    def same(self) -> bool:
        return not self.changes

    def blocks(self) -> list[Block]:
        rows = [[change.path, _shown(change.before), _shown(change.after)] for change in self.changes]
        found = Table([say("lab.where"), *self.names], rows) if rows else Text(say("lab.same_request"))
        return [found, *(Text(f"⚠ {warning}", "strong") for warning in self.warnings)]

    def card(self) -> Card:
        title = say("lab.diff_title", count=len(self.changes))
        why = [Text(say("lab.why_same"), "muted")] if self.same and not self.warnings else []
        return Card(
            title, [*self.blocks(), *why], say("lab.diff_source"), "warn" if self.warnings else "plain"
        )


def request_diff(a: Any, b: Any) -> RequestDiff:
    """How the requests for two schemas or Variants differ, as the SDK would send them. Sends nothing."""
    first, second = as_variant(a), as_variant(b)
    return diff_of(first, request_body(first), second, request_body(second))


def diff_of(
    a: Variant, body_a: Json, b: Variant, body_b: Json, names: tuple[str, str] = ("A", "B")
) -> RequestDiff:
    before, after = flatten(body_a) | _model(a), flatten(body_b) | _model(b)
    changes = []
    for path in before | after:
        old, new = before.get(path), after.get(path)
        # `required` follows the order of the fields, and one reordering should read as one change.
        reordered = path.rpartition(".")[2] == "required" and sorted(old or []) == sorted(new or [])
        if old != new and not reordered:
            changes.append(Change(path, old, new))
    if (
        a.examples
        and b.examples
        and before["(examples)"] == after["(examples)"]
        and a.examples.rows != b.examples.rows
    ):
        changes.append(Change("(examples)", before["(examples)"], after["(examples)"]))
    written = {slot.path: slot.description for slot in outline_of(a.schema).slots}
    lost = [
        say("lab.never_sent", path=slot.path)
        for slot in outline_of(b.schema).slots
        if slot.description != (old := written.get(slot.path, ""))
        and not (_sent(slot, slot.description, after) if slot.description else _sent(slot, old, before))
    ]
    return RequestDiff(tuple(changes), tuple(lost), names)


def _model(variant: Variant) -> dict[str, Any]:
    """What is in no request's body, or differs with each inquiry."""
    found: dict[str, Any] = {}
    if variant.examples:
        found["(examples)"] = say("lab.examples_diff", shown=SHOWN, count=len(variant.examples.rows))
    if llm := variant.llm:
        found["(model)"] = f"{llm.engine}: {llm.model}"
        found |= {"(temperature)": llm.temperature, "(server)": llm.info.address or None}
    return found


def _sent(slot: Slot, text: str, flat: dict[str, Any]) -> bool:
    names = (slot.name, slot.info.alias, slot.info.validation_alias)
    endings = tuple(f".{name}.description" for name in names)
    return any(value == text and f".{path}".endswith(endings) for path, value in flat.items())


def _shown(value: Any) -> str:
    if value is None:
        return say("lab.not_sent")
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
