"""How any experiment's results look. A study draws its own tables, and `framed` puts the rest around them."""

from collections.abc import Sequence
from datetime import date

from ...base.cards import Block, Card, Folded, Table, Text, page
from ...base.messages import say
from .cautions import Quoting
from .results import Results


def arms_table(results: Results) -> Table:
    scale, gaps = results.scale, {c.variant: c for c in results.contrasts if results.real}
    rows = []
    for arm in results.arms:
        gap = (
            [scale.gap(gaps[arm].difference), scale.span(gaps[arm].interval, gap=True)]
            if arm in gaps
            else ["", ""]
        )
        rows.append([arm, len(results.answered(arm)), scale.value(results.mean(arm)), *gap])
    return Table(say("trials.headers").split("|"), rows)


def framed(results: Results, title: str, blocks: Sequence[Block], texts: bool = True) -> Card:
    """What the server did to the run comes first, and takes the place of the score where it leaves none."""
    notes = shown_notes(results.notes, texts)
    first = [note for note in notes if note == results.fault]
    warnings = [Text(f"⚠ {note}") for note in notes if note not in first]
    if not results.scored:
        why = first or [say("trials.server_stopped")]
        return Card(f"{say('trials.no_score')} · {why[0]}", warnings, results.source, "bad")
    reused = [Text(say("trials.reused", count=results.reused), "muted")] if results.reused else []
    calm = results.real and results.complete and not results.fault
    shown, folded = (
        [block for block in blocks if isinstance(block, Folded) is last] for last in (False, True)
    )
    parts = [*(Text(f"⚠ {note}", "strong") for note in first), *shown, *warnings, *folded, *reused]
    return Card(title, parts, results.source, "plain" if calm else "warn")


def shown_notes(notes: Sequence[str], texts: bool) -> list[str]:
    kept = [note for note in notes if texts or not isinstance(note, Quoting)]
    if left_out := len(notes) - len(kept):
        kept.append(say("result.notes_left_out", count=left_out))
    return kept


def whole_page(results: Results, title: str, blocks: Sequence[Block], texts: bool) -> bytes:
    days = [*dict.fromkeys(results.days[:1] + results.days[-1:])]
    lines = [say("result.sampled", days=" – ".join(days))] if days else []
    lines += [
        say("result.exported", today=date.today()),
        say("result.with_texts" if texts else "result.no_texts"),
    ]
    return page(title, [Text(" ".join(lines), "muted"), *blocks]).encode(errors="replace")
