"""What `evaluate` and `compare` return: their scores, joined to the views."""

import difflib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Annotated

from pydantic import Field

from ...base.cards import Block, Card, Chart, Folded, Text
from ...base.checks import Whole, checked
from ...base.errors import InputError
from ...base.messages import say
from ..trials.results import Rows, Scored
from ..trials.shares import Share, without_folders
from . import views
from .design import Design
from .scores import Graded

Limit = Annotated[Whole, Field(ge=0)]


class SchemaReport(Graded):
    """Where a method takes a variant, it is the last one by default."""

    @checked
    def failures(
        self, variant: str | None = None, *, label: str | None = None, limit: Limit | None = None
    ) -> Rows:
        """The wrong replies, across labels: one of each confusion first. With `label`, those that missed or added it."""
        wrong = self.failed(variant)
        if label is not None:
            known = {row["label"] for row in self.label_scores(variant)[0]} | self._choices
            if label not in known:
                names = ", ".join(difflib.get_close_matches(label, known, 5, 0))
                raise InputError(say("result.unknown_label", label=label, names=names))
            wrong = [row for row in wrong if label in row["missed"] + row["extra"]]
        title = views.worded(self, "failures", shown=len(wrong[:limit]), total=len(wrong))
        title = f"{self.known_arm(variant)}: {title}" if self.diffs else title
        return Rows(wrong[:limit], self.source, partial(views.failures_card, title), total=len(wrong))

    def confusions(self, variant: str | None = None) -> Rows:
        """Rows of `expected`, `got` and `count`, the commonest first. None stands for no label."""
        rows = [
            {"expected": a, "got": b, "count": count}
            for (a, b), count in self.confused(variant).most_common()
        ]
        return Rows(rows, self.source, views.confusions_card)

    def by_label(self, variant: str | None = None) -> Rows:
        """Each label's precision, recall and F1. `.precision`, `.recall` and `.micro_f1` pool them."""
        rows, whole = self.label_scores(variant)
        card = Card(views.pooled(whole) if rows else "", [views.shares_table(rows)], self.source)
        shares = {"precision": whole["precision"], "recall": whole["recall"], "micro_f1": whole["f1"]}
        return Rows(rows, self.source, lambda _: card, **shares)

    def by_field(self, variant: str | None = None) -> Rows:
        """How often each scored field was right."""
        return Rows(
            self.field_scores(variant),
            self.source,
            lambda rows: Card("", [views.shares_table(rows)], self.source),
        )

    def summary(self) -> Card:
        """For each variant: how many replies were correct, and the tasks and tokens in one."""
        return views.summary(self)

    def tables(self, variant: str | None = None, texts: bool = True) -> list[Card]:
        """The cards of `by_label` and `by_field` that have something to say."""
        found = [self.by_label(variant)] if texts or self._labels_are_the_schemas else []
        if self.extracts:
            found.append(self.by_field(variant))
        name = f"{self.known_arm(variant)} " if self.diffs else ""
        return [replace(card, title=name + card.title) for card in (rows.card() for rows in found if rows)]

    @property
    def _choices(self) -> set[str]:
        fields = (grader.label for grader in self.design.graders.values() if grader.label)
        return {choice for field in fields for choice in field.slot.choices}

    @property
    def _labels_are_the_schemas(self) -> bool:
        """Otherwise a label is text from the user's file, or from a reply."""
        return {row["label"] for name in self.arms for row in self.label_scores(name)[0]} <= self._choices

    def details(self, texts: bool) -> Sequence[Block]:
        blocks = [*views.setup_cards(self), self.summary()]
        if self.scored:
            blocks += self._pictures(texts)
        for name in self.arms:
            blocks += self.tables(name, texts)
            if texts and (failures := self.failures(name)):
                blocks.append(failures.card())
        return blocks

    def _pictures(self, texts: bool) -> list[Block]:
        raise NotImplementedError


class Evaluation(SchemaReport):
    """Start with `.accuracy` and `.interval`; then `.by_label()`, `.by_field()` and `.failures()`."""

    def __init__(self, design: Design, scored: Scored) -> None:
        super().__init__(design, scored)
        if not self.scale.rate:
            raise InputError(say("result.not_yes_or_no"))
        rate, (labels, whole) = self.rate(), self.label_scores(None)
        self.passed, self.total = rate.passed, rate.total
        self.accuracy = rate.passed / rate.total if rate.total and self.scored else None
        self.interval = rate.interval if self.scored else None
        kinds = Counter(reply.inquiry.kind for reply in self.replies(None) if reply.inquiry.kind)
        self.by_kind = {kind: self.rate(kind=kind) for kind, _ in kinds.most_common()}
        self.missed, self.extra = (
            +Counter({row["label"]: row[how] for row in labels}) for how in ("missed", "extra")
        )
        self.precision, self.recall, self.micro_f1 = whole["precision"], whole["recall"], whole["f1"]

    def title(self) -> str:
        return say("result.accuracy", passed=self.passed, total=self.total, share=self.accuracy or 0)

    def blocks(self, texts: bool) -> Sequence[Block]:
        if not texts:
            return views.evaluation_blocks(self, {})
        return [*views.evaluation_blocks(self, self.by_kind), *views.file_line(self)]

    def chart(self) -> Chart | Card:
        """For each label, how often it was missed and how often it was extra; or each field's accuracy."""
        return views.mistakes_chart(self) if self.scored else self.card()

    def _pictures(self, texts: bool) -> list[Block]:
        return [self.chart()] if texts or self._labels_are_the_schemas else []


class Comparison(SchemaReport):
    """Start with `.verdict`; then `.chart()`, `.changed()`, `.failures()`, `.to_frame()` and `.export(path)`."""

    def __init__(self, design: Design, scored: Scored) -> None:
        super().__init__(design, scored)
        alarms = [contrast.variant for contrast in self.contrasts if contrast.found and not contrast.tested]
        self.notes += [say("result.control_differs", a=self.baseline, b=name) for name in alarms]

    @property
    def verdict(self) -> str:
        """A longer description costs more tokens with no change in any plan, so the two causes are told apart."""
        words = super().verdict
        for contrast in self.contrasts:
            if self.measure == "tokens" and contrast.found and not contrast.control:
                filled = self.finding.words(contrast)
                words = words.replace(
                    self.finding.sentence(contrast), self._about_tokens(contrast.variant, filled)
                )
        return words

    def _about_tokens(self, name: str, words: dict[str, str]) -> str:
        pairs = [*self.side_by_side(name)]
        sent, received = (
            fmean(b[part] - a[part] for a, b in pairs) for part in ("input_tokens", "output_tokens")
        )
        if sent and not received and all(a.detail.content == b.detail.content for a, b in pairs):
            return say(
                "verdict.longer_request",
                longer=say("verdict.longer" if sent > 0 else "verdict.shorter"),
                **words,
            )
        return say("verdict.tokens", sent=f"{sent:+.1f}", received=f"{received:+.1f}", **words)

    @checked
    def changed(self, variant: str | None = None, *, limit: Limit = 5) -> Card:
        """Replies that differ from the baseline's, side by side, with the largest change in the measure first."""
        tested = next(contrast.variant for contrast in self.contrasts if contrast.tested)
        return views.changed_card(self, self.known_arm(variant or tested), limit)

    def share(self) -> Share:
        """What a seat hands in: scores by each inquiry's position, and no text."""
        design, seat = self.design, self.design.seat
        if not seat:
            raise InputError(say("room.no_seat"))
        if not self.scored:
            raise InputError(self.fault)
        llms = design.llms.values()
        models = [
            without_folders(llm.model) + ("" if llm.temperature is None else f" t={llm.temperature:g}")
            for llm in llms
        ]
        versions = {without_folders(row["model_version"]) for row in self.rows}
        versions -= {"", *(without_folders(llm.model) for llm in llms)}
        repeats = {
            one.text: [[*arm.get(one.text, {}).values()] for arm in self.scores.values()]
            for one in design.inquiries
        }
        finished = [text for text, own in repeats.items() if {*map(len, own)} == {design.repeats}]
        return Share(
            seat=seat.number,
            seats=seat.seats,
            total=len(seat.positions),
            experiment=seat.experiment,
            engine=self.info.name if self.real else "",
            model=", ".join(dict.fromkeys([*models, *sorted(versions)])),
            variants=self.arms,
            controls=[name for name, diff in self.diffs.items() if diff.same],
            measure=self.measure,
            rate=self.scale.rate,
            scores=[(seat.positions[text], repeats[text]) for text in finished],
            baselines={
                name: [seat.positions[text] for text in finished if marks[text]]
                for name, marks in design.baselines.items()
            },
            wording="verdict" if design.plans else "replies",
        )

    def title(self) -> str:
        general = self.measure == "correct" and not self.design.plans
        return f"{self.measure} · {say('measure.correct_any') if general else self.design.measure.about}"

    def blocks(self, texts: bool) -> Sequence[Block]:
        sent = [Card(name, diff.blocks()) for name, diff in self.diffs.items()]
        return [
            Text(self.verdict),
            views.comparison_table(self),
            *views.baselines_line(self),
            *(views.file_line(self) if texts else ()),
            Folded(say("result.sent", a=self.baseline), sent),
        ]

    def _pictures(self, texts: bool) -> list[Block]:
        if not self.real:
            return []
        priced = [views.price_chart(self)] if any(self.rate(name).total for name in self.arms) else []
        return [*priced, self.chart(), *(self.changed(name) for name in self.diffs if texts)]
