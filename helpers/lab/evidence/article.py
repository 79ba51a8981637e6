"""The counts that the article reports."""

from ...base.cards import Card, Chart, Displayable, Table, Text
from ...base.messages import say
from ..trials.charts import bars
from ..trials.stats import Rate, fisher_exact, p_text


class ArticleFigures(Displayable):
    def __init__(self) -> None:
        self.cases = 10
        self.calls = {"none": 4, "tool": 10, "provider": 10}

    @property
    def p_value(self) -> float:
        """Fisher's test of a schema against none. The article gives no results by case, to pair them with."""
        return fisher_exact(self.calls["tool"], self.cases, self.calls["none"], self.cases)

    def _rates(self) -> dict[str, Rate]:
        return {arm: Rate(count, self.cases) for arm, count in self.calls.items()}

    def chart(self) -> Chart:
        return bars({say("evidence.axis"): self._rates()}, say("evidence.article_source"))

    def card(self) -> Card:
        headers = [say("evidence.column_strategy"), say("evidence.column_validated")]
        table = Table(headers, [[arm, rate] for arm, rate in self._rates().items()])
        note = Text(say("evidence.article_test", p=p_text(self.p_value)))
        return Card(say("evidence.article"), [table, note], say("evidence.article_source"))

    def __repr__(self) -> str:
        return str(self)


def article_figures() -> ArticleFigures:
    """The counts that the article reports, with the intervals and the test that it does not."""
    return ArticleFigures()
