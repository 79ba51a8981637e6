"""An agent's run: its trace, and how that looks."""

from ..base.cards import Card, Chart, Displayable
from .picture import draw
from .turns import Trace
from .views import run_card


class AgentRun(Displayable, Trace):
    def card(self) -> Card:
        return run_card(self)

    def picture(self, *others: "AgentRun") -> Chart:
        """This run's turns as a row of boxes, with a row for each of the others under it."""
        return draw([self, *others])

    def __repr__(self) -> str:
        return f"AgentRun(strategy={self.strategy!r}, turns={len(self.turns)}, ended={self.ended!r})"
