"""One user's conversation: plan the message, run a worker for each task, ask back, and wait for the yes."""

import json
import logging
import re
import time
import traceback
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from . import sentences
from .answers import is_no, is_yes, number_in
from .database import find_user, open_database, transaction
from .model import Model, ModelError, without_keys
from .worker import Action, Context, NotFound, Several, numbered

LONGEST_MESSAGE = 2000
logger = logging.getLogger("desk")


class Conversation:
    """`domain` is a module such as domain.py. Keep one Conversation for each user, and send one message at a time."""

    def __init__(self, domain: Any, user: str | int, model: Model, log: Path | None = None) -> None:
        self.domain, self.log = domain, log
        self.db = open_database(domain.DATABASE, domain.create, domain.OWNERS, str(user))
        self.ctx = Context(self.db, find_user(self.db, domain.USER, str(user)), model)
        self.tasks: list[Any] = []  # those that are not finished
        self.asking: Several | None = None
        self.offers: list[tuple[Any, Action]] = []  # what waits for a yes, each with its task
        self.turn: dict[str, Any] = {}  # the latest line of the log

    def send(self, message: str) -> str:
        ctx, started = self.ctx, time.perf_counter()
        requests, tokens, ctx.choices = ctx.model.requests, ctx.model.tokens, []
        # `text` is filled only for a message that the Planner read, and `label` is for you to fill.
        self.turn = {"text": "", "label": None, "plan": None, "done": [], "errors": []}
        reply = "\n".join(dict.fromkeys(self._respond(message.strip())))
        if not self.turn["text"]:
            self.turn["answer"] = message[:LONGEST_MESSAGE]
        self.turn |= {
            "choices": ctx.choices,
            "reply": reply,
            "requests": ctx.model.requests - requests,
            "tokens": ctx.model.tokens - tokens,
            "seconds": round(time.perf_counter() - started, 2),
            "user": ctx.user,
            "at": datetime.now(UTC).isoformat(timespec="seconds"),
            "version": 1,
        }
        self._write_log()
        return reply

    def _respond(self, message: str) -> list[str]:
        say = self.ctx.say
        offers, self.offers = self.offers, []  # an offer lasts for one turn, so it cannot be taken twice
        if offers and all(is_yes(message, action.verb) for _, action in offers):
            return [self._carry_out(task, action.question) for task, action in offers]
        unchanged = [say(*sentences.UNCHANGED)]
        if is_no(message):
            self.tasks, self.asking = [], None
            return unchanged
        try:
            if self.asking and self._answers(self.asking, message):
                return self._work()
            lines = unchanged if offers else []
            self.tasks, self.asking = [], None
            return lines + self._plan(message)
        except ModelError as error:
            self._report(error)
            return [say(*sentences.NO_PLAN), *unchanged]

    def _plan(self, message: str) -> list[str]:
        ctx = self.ctx
        if is_yes(message):
            return [ctx.say(*sentences.NOTHING_WAITS)]
        if not 0 < len(message) <= LONGEST_MESSAGE:
            return [ctx.say(*sentences.LENGTH).format(LONGEST_MESSAGE)]
        self.turn["text"] = ctx.message = message
        ctx.korean, ctx.found = _is_korean(message, []), {}
        self.tasks = ctx.model.ask(self.domain.Plan, self.domain.SYSTEM, message).tasks
        self.turn["plan"] = [task.model_dump(mode="json") for task in self.tasks]
        ctx.korean = _is_korean(message, self.turn["plan"])
        return self._work() or [ctx.say(*self.domain.HELP)]

    def _answers(self, asking: Several, message: str) -> bool:
        """Whether the message answers "which one?". If it does not, it is a new request."""
        if is_yes(message) or not 0 < len(message) <= LONGEST_MESSAGE:
            return True  # it names no row, so the question is asked again
        if (number := number_in(message)) is not None:
            if 1 <= number <= len(asking.rows):
                self.ctx.found[asking.key] = [asking.rows[number - 1]]
            return True
        if picked := self.ctx.pick(asking.rows, message):
            self.ctx.found[asking.key] = [picked]
        return picked is not None

    def _work(self) -> list[str]:
        """Run the unfinished tasks. A worker only reads, so it is simply run again after the user has answered."""
        ctx, lines, offers = self.ctx, [], {}
        tasks, self.tasks, self.asking = self.tasks, [], None
        for task in tasks:
            try:
                result = self.domain.WORKERS[task.task_type](task, ctx)
                if not isinstance(result, str | Action):
                    raise TypeError(f"A worker returns a str or an Action, not {result!r}")
            except Several as several:
                self.asking = self.asking or several
                self.tasks.append(task)
                continue
            except Exception as error:  # the other tasks still count
                result = self._failure(task, error)
            if isinstance(result, Action):
                offers[result.question] = task, result
                self.tasks.append(task)
            else:
                lines.append(result)
        if self.asking:
            return [*lines, ctx.say(*sentences.WHICH), numbered(self.asking.rows)]
        self.tasks, self.offers = [], [*offers.values()]
        if offers:
            lines += [*offers, ctx.say(*sentences.CONFIRM)]
        return lines

    def _carry_out(self, task: Any, question: str) -> str:
        """Run the worker again inside the transaction, and act only if it still asks what the user agreed to."""
        not_done = self.ctx.say(*sentences.NOT_DONE).format(question)
        try:
            with transaction(self.db):
                now = self.domain.WORKERS[task.task_type](task, self.ctx)
                if not isinstance(now, Action):
                    return f"{not_done} {now}"
                if now.question != question:
                    return f"{not_done} {self.ctx.say(*sentences.OUT_OF_DATE)}"
                now.do()
        except Exception as error:
            return f"{not_done} {self._failure(task, error)}"
        self.turn["done"].append(task.model_dump(mode="json"))
        return now.done

    def _failure(self, task: Any, error: Exception) -> str:
        say = self.ctx.say
        if not isinstance(error, NotFound):
            self._report(error)
            return say(*sentences.FAILED).format(task.task_type)
        return say(*sentences.NOT_FOUND).format(error) if str(error) else say(*sentences.NO_NAME)

    def _report(self, error: Exception) -> None:
        """The reason is for whoever runs the desk, and is not part of the reply."""
        reason = without_keys(str(error))
        if not isinstance(error, ModelError):
            place = traceback.extract_tb(error.__traceback__)[-1]
            reason = f"{type(error).__name__}: {reason} ({Path(place.filename).name}, line {place.lineno})"
        self.turn["errors"].append(reason)
        logger.error(reason)

    def _write_log(self) -> None:
        if self.log is None:
            return
        try:
            with self.log.open("a", encoding="utf-8", errors="replace") as file:
                file.write(without_keys(json.dumps(self.turn, ensure_ascii=False, default=str)) + "\n")
        except OSError as error:  # the user must still hear what was done
            self._report(error)


def _is_korean(message: str, tasks: list[dict[str, Any]]) -> bool:
    """By the words around the names: "Do you have 토지?" is English."""
    rest = message
    for value in (value for task in tasks for value in task.values() if isinstance(value, str)):
        rest = rest.replace(value, "")
    return bool(re.search("[가-힣]", rest if re.search(r"\w", rest) else message))
