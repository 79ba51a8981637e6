"""`haru eval FILE.py:Ticket mail.csv --min 0.8`: score a schema, for a team's CI."""

import json
import runpy
import sys
from pathlib import Path
from typing import Any

from ..base.errors import CourseError, InputError, SetupError, describe_error
from ..base.messages import say
from ..engines import connect
from ..lab.descriptions.evaluation import evaluate
from ..lab.files.loading import load_inquiries

UNDER_THE_BAR, NO_SCORE = 1, 2


def run(schema: str, file: str, **options: Any) -> int:
    try:
        return _score(schema, file, **options)
    except Exception as error:  # whatever it is, it must not look like a low score
        print(describe_error(error), file=sys.stderr)
        return NO_SCORE


def _score(
    named: str,
    file: str,
    *,
    least: float,
    label: list[str] | None,
    column: str | None,
    field: str | None,
    record: Path | None,
    recordings: Path | None,
    report: Path | None,
) -> int:
    if not 0 <= least <= 1:
        raise InputError(say("eval.bad_bar", value=least))
    schema, texts = _load(named)
    rows = load_inquiries(file, column=column, label=_label(label or []))
    llm = connect(record=record, recordings=recordings)
    if not llm.real:
        raise SetupError(say("eval.needs_model"))
    found = evaluate(schema, rows, llm, field=field, **texts)
    print(found)
    if confusions := found.confusions():
        print(confusions, end="\n\n")
    if report:
        found.export(report)
    if found.accuracy is None or len(found.answered()) < len(found.rows) + found.missing:
        raise CourseError(say("eval.no_score"))
    words: dict[str, Any] = {
        "passed": found.passed,
        "total": found.total,
        "share": found.accuracy,
        "least": least,
    }
    print(say("eval.under" if found.accuracy < least else "eval.meets", **words))
    return UNDER_THE_BAR if found.accuracy < least else 0


def _label(given: list[str]) -> Any:
    """A column; several, each a label's own; or FIELD=COLUMN for each field."""
    if given and all("=" in one for one in given):
        return dict(one.split("=", 1) for one in given)
    return given if len(given) > 1 else next(iter(given), None)


def _load(named: str) -> tuple[Any, dict[str, Any]]:
    """The schema, and the SYSTEM and PROMPT that are beside it, as `as_python()` writes them."""
    if named.lower().endswith(".json") and Path(named).is_file():
        return json.loads(Path(named).read_bytes()), {}
    path, _, name = named.rpartition(":")
    if not (name.isidentifier() and Path(path).is_file()):
        raise InputError(say("eval.bad_schema", given=named))
    sys.path.insert(0, str(Path(path).resolve().parent))
    try:
        names = runpy.run_path(path)
    except (Exception, SystemExit) as error:
        raise InputError(say("eval.broken_file", path=path, detail=describe_error(error))) from None
    if name not in names:
        raise InputError(say("eval.no_such_name", path=path, name=name))
    if hasattr(names[name], "model_rebuild"):
        names[name].model_rebuild(_types_namespace=names)
    return names[name], {text.lower(): names[text] for text in ("SYSTEM", "PROMPT") if text in names}
