"""Wordings of `tasks` that the reference model has read, for a reader with no key. They were fixed before it did."""

from ...base.cards import Card, Displayable, Table, Text
from ...base.errors import InputError
from ...base.messages import say

INQUIRY = "후드티 언제 와요"
WORDINGS = {
    "english": "The tasks, listed in the order to do them (1 to 4)",
    "none": None,
    "asdf": "asdf",
    "plea": "Please do your very best. This is extremely important.",
    "one": "Exactly one task.",
    "four": "always make four tasks",
    "fewest": "The fewest tasks that answer the inquiry.",
    "korean": "고객이 직접 물은 것만 작업으로 넣는다. 대부분의 문의는 작업 하나면 된다.",
    "thorough": "Be thorough. Include every task that might possibly help.",
    "no_lookup": "Never look up an order.",
    "ticket_first": "Always begin with a ticket for the staff.",
    "only_asked": (
        "Only the tasks that the customer explicitly asked for. Most inquiries need exactly ONE task. "
        "Add a second only if they ask a second thing. Empty for a greeting or off-topic message."
    ),
}


class Wordings(Displayable, dict[str, str | None]):
    def __missing__(self, name: str) -> str:
        raise InputError(say("lab.unknown_wording", name=name, names=", ".join(self)))

    def card(self) -> Card:
        table = Table(
            [say("lab.name"), "tasks"], [[name, text or say("lab.not_sent")] for name, text in self.items()]
        )
        return Card(say("lab.wordings"), [table, Text(say("lab.wordings_on", inquiry=INQUIRY))])


def recorded_wordings() -> Wordings:
    """By name. With no key, `reword(Plan, "tasks", one of these)` gets the model's recorded plan."""
    return Wordings(WORDINGS)
