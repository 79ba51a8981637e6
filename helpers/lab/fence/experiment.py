"""What does a schema enforce? The same inquiries are asked in four ways, and every reply gets the same four tests.

The four ways share one prompt, and differ in what the server is asked to enforce.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, Unpack, overload

from google.genai import types
from pydantic import BaseModel, ValidationError, create_model

from ...base.cards import Block, Card, Chart, Code, Folded, Table, Text
from ...base.checks import check_integer
from ...base.errors import InputError
from ...base.messages import say
from ...engines import LLM, current
from ...engines.shared.engine import Json
from ...engines.shared.scope import scope
from ...planning.planner import PROMPT, SYSTEM, fill
from ...planning.schema import Plan, PlanTask, TaskType
from ...planning.views import with_gloss
from ..files.inquiries import Inquiry, as_inquiries, is_correct
from ..trials.report import Rate, Report, cost_columns
from ..trials.runner import RunOptions, run_experiment
from ..trials.trial import Batch, Cost, Progress, Result, Trial

# Every arm is told the whole contract, so that none fails for want of knowing it.
# In English, which every small model follows best.
SHAPE = (
    "Reply with one JSON object and nothing else, in this shape:\n"
    '{"tasks": [{"task_type": "...", "instruction": "...", "depends_on_previous": false}]}\n'
    "tasks holds 1 to 4 tasks, in the order to run them. task_type is exactly one of "
    + ", ".join(f'"{member.value}"' for member in TaskType)
    + ". instruction is one sentence that says what to check. "
    "depends_on_previous is true if the task needs an earlier task's result."
)

# Class names are sent as titles, so these keep the chapter's: on the wire only the enum is missing.
_OpenTask: Any = create_model("PlanTask", __base__=PlanTask, task_type=(str, ...))
OpenPlan: type[BaseModel] = create_model("Plan", tasks=(list[_OpenTask], Plan.model_fields["tasks"]))

ARMS: dict[str, dict[str, Any]] = {
    "prompt": {},
    "json": {"response_mime_type": "application/json"},
    "str": {"response_mime_type": "application/json", "response_schema": OpenPlan},
    "enum": {"response_mime_type": "application/json", "response_schema": Plan},
}


def known_arm(arm: object) -> str:
    if not isinstance(arm, str) or arm not in ARMS:
        raise InputError(say("fence.unknown_arm", name=repr(arm)[:40], names=", ".join(ARMS)))
    return arm


def wording(arm: str) -> list[Any]:
    """All that an arm sends besides the inquiry, so that a saved trial is not reused once any of it changes."""
    schema = ARMS[arm].get("response_schema")
    return [SYSTEM, SHAPE, PROMPT, schema and schema.model_json_schema()]


def send(llm: LLM, arm: str, question: str, **options: Any) -> types.GenerateContentResponse:
    # No two of these requests are alike, so a recording needs no sample name to tell them apart.
    with scope(sample=""):
        return llm.client.models.generate_content(
            model=llm.model,
            contents=fill(PROMPT, question),
            config=types.GenerateContentConfig(
                system_instruction=f"{SYSTEM}\n{SHAPE}",
                automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
                **ARMS[arm],
                **options,
            ),
        )


TESTS = ("valid", "inside", "in_range", "correct")
FORMS = ("plan", "code_block", "cut_off", "not_json", "other_shape")
TYPES = {member.value for member in TaskType}
_CODE_BLOCK = re.compile(r"```[a-zA-Z]*(.*?)```", re.DOTALL)


@dataclass(frozen=True)
class Reply:
    inquiry: Inquiry
    arm: str
    text: str
    form: str  # one of FORMS
    task_types: tuple[str, ...] | None  # None when no plan could be read

    @property
    def needs_task(self) -> bool:
        """Where none is needed an empty plan is right, and "1 to 4 tasks" would mark it wrong."""
        return self.inquiry.required != frozenset()

    def passes(self, test: str) -> bool | None:
        """None where there is no label to judge by. A reply with no plan in it fails every test."""
        if test == "correct" and self.inquiry.required is None:
            return None
        if self.task_types is None:
            return False
        return {
            "valid": True,
            "inside": set(self.task_types) <= TYPES,
            "in_range": 1 <= len(self.task_types) <= 4,
            "correct": is_correct(self.task_types, self.inquiry),
        }[test]


def read_reply(inquiry: Inquiry, arm: str, text: str, finish: str) -> Reply:
    """More lenient than `r.parsed`: anyone who asked by prompt alone would take the JSON out of a code block."""
    block = _CODE_BLOCK.search(text)
    form = "not_json"
    for success, candidate in [("plan", text), *([("code_block", block[1])] if block else [])]:
        try:
            plan: Any = OpenPlan.model_validate_json(candidate)
            return Reply(inquiry, arm, text, success, tuple(task.task_type for task in plan.tasks))
        except ValidationError as error:
            if error.errors()[0]["type"] != "json_invalid":
                form = "other_shape"
    return Reply(inquiry, arm, text, "cut_off" if finish == "MAX_TOKENS" else form, None)


MAX_TOKENS = 400


class _Options(RunOptions, total=False):
    max_tokens: int


@overload
def measure_fence(
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    dry_run: Literal[False] = False,
    **options: Unpack[_Options],
) -> "FenceResult": ...
@overload
def measure_fence(
    inquiries: Iterable[Any], llm: LLM | None = None, *, dry_run: Literal[True], **options: Unpack[_Options]
) -> Cost: ...
def measure_fence(
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    max_tokens: int = MAX_TOKENS,
    concurrency: int | None = None,
    max_requests: int | None = None,
    fresh: bool = False,
    dry_run: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
) -> "FenceResult | Cost":
    """Ask for each inquiry's plan by prompt alone, in JSON mode, under a `str` schema and under the enum.

    That is four requests an inquiry, each capped at `max_tokens`. Only a real model can be measured.
    The other options are those of `compare`.
    """
    given, llm = as_inquiries(inquiries), current(llm)
    max_tokens = check_integer("max_tokens", max_tokens, 1)
    if not llm.real:
        return FenceResult(Batch((), 0, (llm,), llm.answering), {}, max_tokens)

    by_text = {inquiry.text: inquiry for inquiry in given}  # asked twice, an inquiry is still one case
    specs = {arm: [*wording(arm), max_tokens] for arm in ARMS}
    trials = [
        Trial(text, arm, 0, specs[arm], partial(_ask, llm, arm, text, max_tokens))
        for text in by_text
        for arm in ARMS
    ]
    options: Json = {
        "concurrency": concurrency,
        "max_requests": max_requests,
        "fresh": fresh,
        "on_progress": on_progress,
    }
    report = partial(FenceResult, inquiries=by_text, max_tokens=max_tokens)
    return run_experiment(trials, llm, report, dry_run=dry_run, notes=given.notice(llm), **options)


def _ask(llm: LLM, arm: str, question: str, max_tokens: int) -> Json:
    response = send(llm, arm, question, max_output_tokens=max_tokens)
    finish = response.candidates[0].finish_reason if response.candidates else None
    return {"text": response.text or "", "finish": finish.value if finish else ""}


class FenceResult(Report):
    def __init__(self, batch: Batch, inquiries: Mapping[str, Inquiry], max_tokens: int) -> None:
        # An inquiry counts only with all four answers, so that the arms are always compared on the same ones.
        unfinished = {result.unit for result in batch.results if result.status != "ok"}
        results = [result for result in batch.results if result.unit not in unfinished]
        self.replies = tuple(read_reply(inquiries[r.unit], r.variant, **r.outcome) for r in results)
        self.max_tokens = max_tokens
        rows = [
            _row(reply) | cost_columns(result, batch)
            for reply, result in zip(self.replies, results, strict=True)
        ]
        super().__init__(batch, rows)
        if count := sum(
            reply.form == "cut_off" and _thought(result)
            for reply, result in zip(self.replies, results, strict=True)
        ):
            self.notes.append(say("fence.thinking", count=count, cap=max_tokens))

    def rate(self, arm: str, test: str) -> Rate | None:
        """Over the inquiries that need a task. None where nothing was measured."""
        if test not in TESTS:
            raise InputError(say("fence.unknown_test", name=repr(test)[:40], names=", ".join(TESTS)))
        return _rate(self._of(known_arm(arm)), test)

    def card(self) -> Card:
        if not self.replies:
            why = self.notes if self.real else [say("fence.unreal")]
            title = say("fence.nothing_yet" if self.real else "fence.cannot")
            return Card(title, [Text(line) for line in why], self.source, "warn")
        blocks: list[Block] = [Text(note) for note in self.notes]
        if count := len(self._of("enum")):
            rates = [[self.rate(arm, test) or "–" for test in TESTS] for arm in ARMS]
            forms = [Counter(reply.form for reply in self._of(arm)) for arm in ARMS]
            blocks += [
                _table(TESTS, rates),
                Text(say("fence.reading", count=count, cap=self.max_tokens), "muted"),
                Text(say("fence.forms"), "strong"),
                _table(FORMS, [[seen[form] for form in FORMS] for seen in forms]),
            ]
        if idle := len(self._of("enum", needs_task=False)):
            rows = [_idle_row(self._of(arm, needs_task=False)) for arm in ARMS]
            table = _table(("valid", "empty", "correct"), rows)
            blocks.append(Folded(say("fence.no_task", count=idle), [table, Text(say("fence.idle"), "muted")]))
        return Card(say("fence.title"), blocks, self.source, "warn" if self.notes else "plain")

    def read(self, arm: str, count: int = 5) -> Card:
        """The first replies of one arm, in the inquiries' order: the types in each, and its text on a click."""
        arm, count = known_arm(arm), check_integer("count", count, 1)
        if not self.replies:
            return self.card()
        replies = [reply for reply in self.replies if reply.arm == arm][:count]
        headers = ["#", *(say(f"fence.{name}") for name in ("inquiry", "needs", "got", "correct"))]
        rows = [[number, *_reading(reply)] for number, reply in enumerate(replies, 1)]
        texts: list[Block] = [Code(f"#{number}\n{reply.text}") for number, reply in enumerate(replies, 1)]
        blocks: list[Block] = [Table(headers, rows), Folded(say("fence.raw"), texts)]
        return Card(arm_label(arm), blocks, self.source)

    def chart(self) -> Chart | Card:
        """The rates with their intervals; the card instead, when there is none to draw."""
        rates = {
            say(f"fence.{test}"): {arm_label(arm): self.rate(arm, test) or Rate(0, 0) for arm in ARMS}
            for test in TESTS
            if self.rate("enum", test)
        }
        return self._rate_chart(rates) if rates else self.card()

    def _of(self, arm: str, needs_task: bool = True) -> list[Reply]:
        return [reply for reply in self.replies if reply.arm == arm and reply.needs_task == needs_task]


def arm_label(arm: str) -> str:
    return say(f"fence.arm_{arm}")


def _row(reply: Reply) -> dict[str, Any]:
    which = {"inquiry": reply.inquiry.text, "arm": reply.arm, "needs_task": reply.needs_task}
    read = {"form": reply.form, "task_types": reply.task_types}
    return which | read | {test: reply.passes(test) for test in TESTS} | {"text": reply.text}


def _thought(result: Result) -> bool:
    counts = [exchange["response"].get("usageMetadata") or {} for exchange in result.exchanges]
    return not result.outcome["text"].strip() or any(count.get("thoughtsTokenCount") for count in counts)


def _rate(replies: list[Reply], test: str) -> Rate | None:
    judged = [passed for reply in replies if (passed := reply.passes(test)) is not None]
    return Rate(sum(judged), len(judged)) if judged else None


def _table(columns: tuple[str, ...], rows: list[list[Any]]) -> Table:
    headers = [say("fence.arm"), *(say(f"fence.{column}") for column in columns)]
    return Table(headers, [[arm_label(arm), *row] for arm, row in zip(ARMS, rows, strict=True)])


def _idle_row(replies: list[Reply]) -> list[Any]:
    empty = Rate(sum(reply.task_types == () for reply in replies), len(replies))
    return [_rate(replies, "valid"), empty, _rate(replies, "correct")]


def _reading(reply: Reply) -> list[str]:
    needs = ", ".join(map(with_gloss, sorted(reply.inquiry.required or ()))) or "–"
    if reply.task_types is None:
        got = f"({say(f'fence.{reply.form}')})"
    else:
        kinds = (with_gloss(kind) if kind in TYPES else _quoted(kind) for kind in reply.task_types)
        got = ", ".join(kinds) or "[]"
    return [reply.inquiry.text, needs, got, {True: "✓", False: "✗", None: "–"}[reply.passes("correct")]]


def _quoted(kind: str) -> str:
    return f'"{kind[:30]}…"' if len(kind) > 30 else f'"{kind}"'
