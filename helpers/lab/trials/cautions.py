"""What a reader of a run must be told: that the server spoilt it, that it ended early, that its samples do not match."""

import json
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from ...base.errors import CourseError
from ...base.messages import say
from ...engines.shared.engine import Call, Json, finish_reason, reply_text
from ...engines.shared.schemas import breaks_shape, given_schema, response_schema
from .trial import Result, Trial

# Shares of one arm's replies that the server cut off or did not hold to the schema.
WORTH_SAYING, SPOILS_THE_SCORE = 0.05, 0.25


class Quoting(str):
    """A note that may hold text from the user's file, and so stays off a page that is to hold none."""


def server_fault(trials: Sequence[Trial]) -> tuple[str, bool]:
    """What the server did to the arm that it served worst, and whether that leaves no score."""
    worst, sentence, spoilt = 0.0, "", False
    for arm in dict.fromkeys(trial.arm for trial in trials):
        own = [trial for trial in trials if trial.arm == arm and trial.answered and trial.info.real]
        faults = Counter(filter(None, map(_fault, own)))
        if faults and (share := faults.total() / len(own)) > max(worst, WORTH_SAYING):
            lines = (say(f"trials.{kind}", count=n, total=len(own)) for kind, n in faults.most_common())
            worst, sentence = share, " ".join(lines)
            spoilt = share == 1 or (share > SPOILS_THE_SCORE and faults.total() > 1)
    return sentence, spoilt


def _fault(trial: Trial) -> str:
    result = trial.result
    if result.cause in ("cut_off", "not_json"):
        return "cut_off" if result.cause == "cut_off" else "ignored"
    if result.status == "ok" and trial.how.whole:
        return ""
    return next(filter(None, map(_fault_in, result.replies)), "")


def _fault_in(entry: Json) -> str:
    call, text = Call("", entry["request"]), reply_text(entry["response"])
    schema, finish = given_schema(call) or response_schema(call), finish_reason(entry["response"])
    if not schema or "tools" in call.body or finish not in ("STOP", "MAX_TOKENS"):
        return ""
    try:
        return "ignored" if breaks_shape(json.loads(text), schema) else ""
    except ValueError:
        return "cut_off" if finish == "MAX_TOKENS" else "ignored" if text.strip() else ""


def run_notes(trials: Sequence[Trial], stop: CourseError | None) -> list[str]:
    missing = [trial for trial in trials if not trial.answered]
    errors = [str(stop)] if stop else []
    errors += [trial.result.error for trial in missing if trial.result.error not in ("", *errors)][:1]
    notes: list[str] = [*map(Quoting, errors)]
    if refused := [*dict.fromkeys(trial.unit for trial in missing if trial.result.cause == "refused")]:
        names = ", ".join(f"“{unit[:40]}”" for unit in refused[:10]) + (", …" if refused[10:] else "")
        notes.append(Quoting(say("trials.refused", count=len(refused), names=names)))
    if missing:
        notes.append(say("trials.missing", missing=len(missing), total=len(trials)))
    live = [trial for trial in trials if trial.answered and trial.info.live]
    rounds = [trial.result.round for trial in live]
    if older := len(rounds) - rounds.count(max(rounds, default=0)):
        notes.append(say("trials.older", count=older))
    if _ages_differ(live):
        notes.append(say("trials.ages"))
    for llm in dict.fromkeys(trial.llm for trial in trials):
        own = [trial.result for trial in trials if trial.llm is llm]
        notes += _other_models(own, llm.usage.model_version, llm.info.address)
    return notes


def _other_models(results: Sequence[Result], now: str, here: str) -> list[str]:
    notes, versions = [], sorted({result.model_version for result in results} - {""})
    if len(versions) > 1:
        notes.append(say("trials.versions", versions=", ".join(versions)))
    elif versions and now and now not in versions and any(result.date for result in results):
        notes.append(say("trials.replaced", saved=versions[0], now=now))
    if others := sorted({result.server for result in results} - {"", here}):
        notes.append(say("trials.servers", others=", ".join(others), here=here))
    return notes


def _ages_differ(trials: Sequence[Trial]) -> bool:
    """Whether most cases have one arm's reply from an earlier run than another's."""
    dates: dict[tuple[str, int], list[str]] = {}
    for trial in trials:
        dates.setdefault((trial.unit, trial.repeat), []).append(trial.result.date)
    apart = [
        len(saved) < len(own) or max(saved) - min(saved) > timedelta(hours=1)
        for own in dates.values()
        if (saved := [datetime.fromisoformat(date) for date in own if date])
    ]
    return sum(apart) > len(dates) / 2
