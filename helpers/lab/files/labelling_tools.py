"""What labelling tools export: Label Studio, doccano, fastText and Rasa. Each is read rightly, or refused by name."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...base.errors import InputError
from ...base.messages import say
from .columns import LABEL_NAME, key

_FASTTEXT = re.compile(r"(?:^|\s)__label__(\S+)")


def refuse_yaml(text: str, suffix: str) -> None:
    if suffix in (".yml", ".yaml") or re.search(r"(?m)^nlu:\s*\n(\s*(#.*)?\n)*\s*- \w+:", text[:4000]):
        raise InputError(say("files.yaml"))


def is_fasttext(text: str) -> bool:
    return bool(_FASTTEXT.search(text.lstrip().partition("\n")[0]))


def fasttext_records(lines: Iterator[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield number, {"text": _FASTTEXT.sub("", line), "label": _FASTTEXT.findall(line) or None}


def flat_task(record: Any, number: int) -> Any:
    """A task of Label Studio's full export, with its data and the annotators' choices beside the rest."""
    if not (isinstance(record, dict) and isinstance(record.get("data"), dict) and "annotations" in record):
        return record
    done = [
        one for one in record["annotations"] or () if isinstance(one, dict) and not one.get("was_cancelled")
    ]
    answers = [
        {part.get("from_name", "label"): part.get("value") for part in one.get("result") or ()}
        for one in done
    ]
    if (
        len(
            {
                json.dumps({k: label_cell(v, number) for k, v in one.items()}, sort_keys=True)
                for one in answers
            }
        )
        > 1
    ):
        raise InputError(say("files.annotators_differ", row=number))
    own: dict[str, Any] = answers[0] if answers else {}
    if len(own) == 1 and not any(LABEL_NAME.fullmatch(key(name)) for name in own | record["data"]):
        own["label"] = [*own.values()][0]  # whatever the project called it
    return record | record["data"] | own


def label_cell(cell: Any, row: int) -> Any:
    """The labels in a cell. Label Studio wraps several in {"choices": [...]}. Spans of the text are no labels."""
    value = cell
    if isinstance(cell, str) and re.match(r"\s*(\{|\[\s*[\[{])", cell):
        with suppress(ValueError):
            value = json.loads(cell)
    if isinstance(value, dict) and isinstance(value.get("choices"), list):
        return sorted(value["choices"], key=str)
    if isinstance(value, dict) or (
        isinstance(value, list) and any(isinstance(one, dict | list) for one in value)
    ):
        raise InputError(say("files.not_labels", row=row, value=str(cell)[:60]))
    return cell
