"""What `tune` rewords, what it tells the reflecting model about each part, and what it keeps of the answer."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress

from ...base.errors import InputError
from ..variants.edits import Variant, reword
from ..variants.outline import list_slot, slots
from .design import Scored
from .marking import Marker

LONGEST = 400  # characters in one part: every request pays for them
_EXAMPLES = 4  # of each kind of mistake
_QUOTE = 27  # bytes in a row that count as a quotation: about six English words, or nine Hangul syllables
_REFLECT = """A model reads a message and answers in JSON that follows a schema.
You are improving {part}. It now reads: "{now}"

{cases}

Write a better one, {job}, in at most {words} words. State a general rule. Do not quote these messages."""


class Parts:
    """A schema's wording, in parts that change one at a time. "path" is a description, and "path=label" the
    line in it that defines one label."""

    def __init__(self, seed: Variant, marker: Marker) -> None:
        self.seed, self.marker, every = seed, marker, {slot.path: slot for slot in slots(seed.schema)}
        paths = [*marker.fields.values(), *[marker.label] * (marker.label in every)]
        with suppress(InputError):  # the list's own description says how many to give
            paths += [list_slot(seed.schema).path] * bool(marker.label)
        self.start: dict[str, str] = {}
        for path in dict.fromkeys(paths or every):
            slot = every[path]
            lines = (
                (slot.info.annotation.__doc__ or "") if slot.has_docstring else slot.description
            ).splitlines()
            for label in slot.choices:
                line = next((line for line in lines if line.strip().startswith(f"{label}:")), None)
                self.start[f"{path}={label}"] = line.strip()[len(label) + 1 :].strip() if line else ""
                lines = [other for other in lines if other is not line]
            self.start[path] = "\n".join(lines)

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

    def mistakes(self, trial: Scored) -> dict[str, tuple[str, str]]:
        """For each part that bears on a wrong reply: the kind of mistake, and what happened."""
        if trial.score:
            return {}
        marks, text = trial.marks, json.dumps(trial.inquiry.text[:400], ensure_ascii=False)
        found: dict[str, tuple[str, str]] = {}
        needed = sorted(trial.inquiry.required or ())
        story = f"{text} needs {needed}, and got {marks.got}."
        for kind, labels in (("It was missed", marks.missed), ("It was given wrongly", marks.extra)):
            found |= {f"{self.marker.label}={label}": (kind, story) for label in labels}
        for name, (expected, got, right) in marks.fields.items():
            if not right:
                found[self.marker.fields[name]] = (
                    "Wrong values",
                    f"{text} needs {expected!r}, and got {got!r}.",
                )
        story = story if marks.missed or marks.extra else f"{text} got {trial.result.outcome}"[:900]
        if marks.missed or marks.extra or not found:
            whole = [
                part for part in self.start if "=" not in part and part not in self.marker.fields.values()
            ]
            found |= dict.fromkeys(whole or (() if found else self.start), ("Wrong answers", story))
        return {part: mistake for part, mistake in found.items() if part in self.start}

    def prompt(self, part: str, now: str, trials: Sequence[Scored]) -> str:
        """`trials` come newest first."""
        path, _, label = part.partition("=")
        cases: dict[str, list[str]] = {}
        for trial in trials:
            if mistake := self.mistakes(trial).get(part):
                cases.setdefault(mistake[0], []).append(mistake[1])
            elif label in (trial.inquiry.required or ()):
                cases.setdefault("It was given rightly", []).append(
                    json.dumps(trial.inquiry.text[:400], ensure_ascii=False)
                )
        shown = "\n".join(f"{kind}:\n- " + "\n- ".join(some[:_EXAMPLES]) for kind, some in cases.items())
        if label:
            what, job = (
                f"the definition of the label `{label}`",
                "which says when it applies and when it does not",
            )
        elif path in self.marker.fields.values():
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


class Censor:
    """Takes customers' text out of a proposal, a sentence at a time."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = [_letters(text) for text in texts]
        # What looks like a number, an address or a name, and comes up in few inquiries.
        personal = r"\S+@[\w.-]*\w|[A-Za-z]*\d[\d,.-]{2,}\d|(?<=[a-z,] )[A-Z][a-z]+|[가-힣]{3}(?=님|입니다|이고|인데)"
        seen = Counter(word for text in texts for word in set(re.findall(personal, text)))
        self._rare = [word for word, count in seen.items() if count <= 2]

    def __call__(self, proposal: str) -> str:
        kept = ""
        for sentence in re.split(r"(?<=[.!?。])(?<!e\.g\.)\s+", " ".join(proposal.replace("`", "").split())):
            if len(kept) + len(sentence) < LONGEST and not self._quotes(sentence):
                kept = f"{kept} {sentence}".strip()
        return kept

    def _quotes(self, sentence: str) -> bool:
        said = _letters(sentence)
        runs = [said[at : at + _QUOTE] for at in range(len(said) - _QUOTE + 1)]
        copied = any(
            (len(text) >= 12 and text in said) or any(run in text for run in runs) for text in self._texts
        )
        return copied or any(
            re.search(rf"(?<![A-Za-z]){re.escape(w)}(?![a-z])", sentence) for w in self._rare if w in sentence
        )


def _letters(text: str) -> bytes:
    return re.sub(r"[\W_]", "", text.casefold()).encode(errors="replace")
