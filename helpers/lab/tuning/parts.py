"""What `tune` may reword in a schema, and what its reflecting model is told about each part."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from ...base.errors import InputError
from ..descriptions.measures import Judged
from ..grading.grader import Grader
from ..variants.edits import Variant, reword
from ..variants.outline import outline_of

_EXAMPLES = 4  # of each kind of mistake
_REFLECT = """A model reads a message and answers in JSON that follows a schema.
You are improving {part}. It now reads: "{now}"

{cases}

Write a better one, {job}, in at most {words} words. State a general rule. Do not quote these messages."""


class Parts:
    """A schema's wording, in parts that change one at a time. "path" is a description, and "path=label" the
    line in it that defines one label."""

    def __init__(self, seed: Variant, grader: Grader, hide: Callable[[str], str]) -> None:
        outline = outline_of(seed.schema)
        self.seed, self.hide, every = seed, hide, {slot.path: slot for slot in outline.slots}
        self.label = grader.label.slot.path if grader.label else ""
        self.fields = {name: slot.path for name, slot in grader.fields.items()}
        paths = [path for path in (*self.fields.values(), self.label) if path in every]
        if self.label:
            with suppress(InputError):  # the list's own description says how many to give
                paths.append(outline.the_list().path)
        self.start: dict[str, str] = {}
        for path in dict.fromkeys(paths or every):
            slot = every[path]
            general, meanings = slot.meanings
            self.start |= {f"{path}={label}": meanings.get(label, "") for label in slot.choices} | {
                path: general
            }

    def variant(self, texts: Mapping[str, str]) -> Variant:
        variant = self.seed
        for path in dict.fromkeys(
            part.partition("=")[0] for part in texts if texts[part] != self.start[part]
        ):
            labels = (
                (part[len(path) + 1 :], text) for part, text in texts.items() if part.startswith(f"{path}=")
            )
            lines = [texts[path], *(f"{label}: {text}" for label, text in labels if text)]
            variant = reword(variant, path, "\n".join(filter(None, lines)))
        return variant

    def mistakes(self, trial: Judged) -> dict[str, tuple[str, str]]:
        """For each part that bears on a wrong reply: the kind of mistake, and what happened."""
        if trial.satisfies:
            return {}
        grade, text = trial.grade, json.dumps(self.hide(trial.inquiry.text)[:400], ensure_ascii=False)
        found: dict[str, tuple[str, str]] = {}
        needed = sorted(trial.inquiry.required or ())
        story = f"{text} needs {self.hide(str(needed))}, and got {self.hide(str(grade.got))}."
        for kind, labels in (("It was missed", grade.missed), ("It was given wrongly", grade.extra)):
            found |= {f"{self.label}={label}": (kind, story) for label in labels}
        for name, (expected, got, right) in grade.fields.items():
            if not right:
                found[self.fields[name]] = (
                    "Wrong values",
                    f"{text} needs {self.hide(repr(expected))}, and got {self.hide(repr(got))}.",
                )
        story = story if grade.missed or grade.extra else f"{text} got {self.hide(trial.text)}"[:900]
        if grade.missed or grade.extra or not found:
            whole = [part for part in self.start if "=" not in part and part not in self.fields.values()]
            found |= dict.fromkeys(whole or (() if found else self.start), ("Wrong answers", story))
        return {part: mistake for part, mistake in found.items() if part in self.start}

    def prompt(self, part: str, now: str, trials: Sequence[Judged]) -> str:
        """`trials` come newest first."""
        path, _, label = part.partition("=")
        cases: dict[str, list[str]] = {}
        for trial in trials:
            if mistake := self.mistakes(trial).get(part):
                cases.setdefault(mistake[0], []).append(mistake[1])
            elif label in (trial.inquiry.required or ()):
                cases.setdefault("It was given rightly", []).append(
                    json.dumps(self.hide(trial.inquiry.text)[:400], ensure_ascii=False)
                )
        shown = "\n".join(f"{kind}:\n- " + "\n- ".join(some[:_EXAMPLES]) for kind, some in cases.items())
        if label:
            what, job = (
                f"the definition of the label `{label}`",
                "which says when it applies and when it does not",
            )
        elif path in self.fields.values():
            what, job = (
                f"the description of the field `{path}`",
                "which says what value to give, and in what form",
            )
        else:
            what, job = (
                f"the description of the field `{path}`",
                "which says how many to give, and when to give none",
            )
        return _REFLECT.format(part=what, now=now, cases=shown, job=job, words=25 if label else 50)
