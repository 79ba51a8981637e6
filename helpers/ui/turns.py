"""The desk's chat as HTML: the customer on the right, and the desk on the left."""

from ..base.cards import Block, Card, Folded, Text
from ..base.messages import say
from ..planning.run import Run
from ..planning.views import plan_card

# ipywidgets gives a button one line, and lets a wide table push its box off a phone's screen.
STYLE = """<style>
.haru-desk .widget-button {height: auto; min-height: 32px; min-width: 64px; max-width: 96%; white-space: normal}
.haru-desk .widget-html-content {min-width: 0; line-height: 1.5}
.haru-desk .widget-dropdown {max-width: 96%}
</style>"""


def customer_says(words: str) -> str:
    look = "margin:10px 0 6px auto;padding:2px 12px;width:fit-content;max-width:85%;border-radius:12px"
    return (
        f'<div class="haru-customer tex2jax_ignore mathjax_ignore" style="{look};overflow-wrap:anywhere;'
        f'background-color:rgba(0,114,178,0.16)">{Text(words).html()}</div>'
    )


def desk_says(run: Run) -> str:
    """The reply, with its plan and steps one click away."""
    blocks = run.reply_blocks()
    if run.plan is not None:
        title = say("desk.plan", tasks=len(run.steps), requests=run.cost.requests)
        blocks.append(Folded(title, [*_work(run), *run.costs().blocks]))
    return Card("", blocks, run.source, "plain" if run.ok else "warn").html()


def work_so_far(run: Run) -> str:
    return "".join(block.html() for block in _work(run))


def _work(run: Run) -> list[Block]:
    plan = plan_card(run.plan, source=run.plan_cost.source if run.plan_cost else None)
    return [plan, *(step.card(f"{number}. ") for number, step in enumerate(run.steps, 1))]
