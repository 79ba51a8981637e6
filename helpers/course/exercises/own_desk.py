"""Checks for lesson 14. They talk to the learner's desk on a copy of its database, with a stand-in model."""

import json
import re
import sys
from typing import Any

from pydantic import ValidationError

from ...base.errors import InputError
from ...base.paths import STARTER
from ...lab.files.loading import load_inquiries
from ...lab.variants.outline import outline_of
from ..own_desk.folder import OwnDesk
from .kit import NotTried, NotYet, tried

MOST_CHARACTERS = 12_000  # of one request; the library's longest has about 2,000
MOST_VALUES = 20  # of one column, in one request


def check_14e(desk: Any, user: Any, tasks: Any) -> None:
    kinds = _types(desk)
    if _unchanged(desk, "domain.py"):
        raise NotTried
    tried(user, tasks)
    if len(kinds) < 2:
        raise NotYet("ex14.e_few")
    for kind in kinds:
        if not callable(desk.domain.WORKERS.get(kind)):
            raise NotYet("ex14.e_worker", value=kind)
    for name, shape in desk.schema.get("$defs", {}).items():
        if "task_type" in shape.get("properties", {}) and not shape.get("description"):
            raise NotYet("ex14.e_undefined", name=name)
    if not isinstance(tasks, list | tuple) or not all(isinstance(task, dict) for task in tasks):
        raise NotYet("ex14.e_tasks")
    if lacking := [kind for kind in kinds if kind not in [task.get("task_type") for task in tasks]]:
        raise NotYet("ex14.e_untried", value=lacking[0])
    _spare_the_pattern(desk)
    for name, value in vars(desk.domain).items():
        if isinstance(value, desk.pattern.Search):
            _check_search(desk, name, value.sql, user)
    try:
        turns = [turn for task in tasks for turn in _try_task(desk, user, task)]
    except InputError as error:
        raise NotYet("ex14.e_said", detail=str(error)) from None
    if not any(turn["choices"] for turn in turns):
        raise NotYet("ex14.e_no_search", detail=turns[0]["reply"][:200])
    if not any(turn["done"] for turn in turns):
        raise NotYet("ex14.e_no_action", detail=turns[-1]["reply"][:200])


def _types(desk: Any) -> list[str]:
    if not isinstance(desk, OwnDesk):
        raise NotYet("ex14.not_a_desk")
    if not (slot := outline_of(desk.domain.Plan).task_type) or not slot.choices:
        raise NotYet("ex14.e_few")
    return slot.choices


def _unchanged(desk: OwnDesk, name: str) -> bool:
    return (desk.folder / name).read_bytes().split() == (STARTER / name).read_bytes().split()


def _spare_the_pattern(desk: OwnDesk) -> None:
    """The limit on lines is for the learner's loops, and indexing a large table would use it up."""
    if limited := sys.gettrace():
        spared = (str(desk.folder / "pattern"), "<")
        sys.settrace(lambda f, *rest: None if f.f_code.co_filename.startswith(spared) else limited(f, *rest))


def _check_search(desk: OwnDesk, name: str, sql: str, user: Any) -> None:
    selected = re.split(r"(?i)\bwhere\b", sql)[0]
    for table in desk.domain.OWNERS:
        if ":user" not in sql and re.search(rf"(?i)\b(from|join)\W+{re.escape(table)}\b", selected):
            raise NotYet("ex14.e_others", name=name, table=table)
    if count := sum(row[-1] is None for row in desk.db.execute(sql, {"user": user})):
        raise NotYet("ex14.e_no_label", name=name, count=count)


def _try_task(desk: OwnDesk, user: Any, task: dict[str, Any]) -> list[dict[str, Any]]:
    """Plan this task, choose the first row of any list, and say yes. Returns the log's lines."""
    try:
        plan = desk.domain.Plan.model_validate({"tasks": [task]}).model_dump_json()
    except ValidationError as error:
        raise NotYet("ex14.e_invalid", task=task, detail=desk.pattern.model.explain(error)) from None

    def stand_in(request: Any) -> Any:
        _check_request(desk, json.dumps(request, ensure_ascii=False))
        if request.schema != desk.schema and "number" not in request.schema["properties"]:
            raise NotYet("ex14.e_own_request")
        return desk.pattern.servers.Reply(plan if request.schema == desk.schema else '{"number": 1}')

    turns = []
    with desk.conversation(user, desk.pattern.Model(stand_in)) as chat:

        def send(message: str) -> None:
            chat.send(message)
            turns.append(chat.turn)
            for error in chat.turn["errors"]:
                keys = {"readonly database": "e_writes", "not authorized": "e_commits"}
                key = next((key for words, key in keys.items() if words in error), "e_failed")
                raise NotYet(f"ex14.{key}", value=task["task_type"], detail=error)

        version = chat.db.execute("PRAGMA data_version").fetchone()[0]
        send(" ".join(map(str, task.values())))
        while chat.asking:
            send("1")
        if chat.db.execute("PRAGMA data_version").fetchone()[0] != version:  # by another connection
            raise NotYet("ex14.e_writes", value=task["task_type"])
        sentences = desk.pattern.sentences
        if chat.turn["reply"].startswith(
            tuple(text.format("") for text in sentences.NOT_FOUND + sentences.NO_NAME)
        ):
            raise NotYet("ex14.e_not_found", value=task["task_type"], detail=chat.turn["reply"][:200])
        if chat.offers:
            before = chat.db.total_changes
            send("yes")
            if chat.db.total_changes == before:
                raise NotYet("ex14.e_no_change", value=task["task_type"], detail=chat.turn["reply"][:200])
            if not desk.domain.OWNERS:
                raise NotYet("ex14.e_no_owners")
    return turns


def _check_request(desk: OwnDesk, request: str) -> None:
    if len(request) > MOST_CHARACTERS:
        raise NotYet("ex14.e_too_long", count=len(request))
    for table in desk.tables():
        rows = desk.db.execute(f"SELECT * FROM [{table}] LIMIT 1000").fetchall()
        for column in zip(*rows, strict=True):
            texts = {value for value in column if isinstance(value, str) and len(value) > 2}
            if (count := sum(text in request for text in texts)) > MOST_VALUES:
                raise NotYet("ex14.e_whole_table", table=table, count=count)


def check_14f(desk: Any) -> None:
    kinds = _types(desk)
    if _unchanged(desk, "cases.jsonl") and _unchanged(desk, "domain.py"):
        raise NotTried
    try:
        lines = (desk.folder / "cases.jsonl").read_text(encoding="utf-8-sig").splitlines()
        load_inquiries(desk.folder / "cases.jsonl")  # for its account of a line that is not JSON
        cases = [json.loads(line) for line in lines if line.strip()]
        cases = [case for case in cases if case["text"].strip() and case["label"] is not None]
    except InputError as error:
        raise NotYet("ex14.e_said", detail=str(error)) from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise NotYet("ex14.f_form") from None
    if not all(isinstance(case["label"], list) for case in cases):
        raise NotYet("ex14.f_form")
    labels = [set(map(str, case["label"])) for case in cases]
    used = set[str]().union(*labels)
    if unknown := used - set(kinds):
        raise NotYet("ex14.f_unknown", value=min(unknown), names=", ".join(kinds))
    if (count := len({case["text"].strip() for case in cases})) < 5:
        raise NotYet("ex14.f_few", count=count)
    if unused := set(kinds) - used:
        raise NotYet("ex14.f_unused", value=min(unused))
    if all(labels) or max(map(len, labels)) < 2:
        raise NotYet("ex14.f_easy")
