"""What a reply leaves open for the customer's next message."""

from dataclasses import dataclass, field

from ..shop.tickets import ACTION_NAMES


@dataclass(frozen=True)
class Offer:
    """A request that the desk will file if the customer says yes."""

    customer: str
    action: str  # a key of ACTION_NAMES
    order: str = ""  # empty for a talk with the staff
    product: str = field(default="", compare=False)
    inquiry: str = field(default="", compare=False, repr=False)
    # True if the desk asked "shall we file it?", and False if it only said that it could.
    drafted: bool = field(default=False, compare=False, repr=False)

    @property
    def note(self) -> str:
        """Its line on the ticket."""
        return f"{ACTION_NAMES[self.action]} {self.order} {self.product}".strip()


@dataclass(frozen=True)
class OpenQuestion:
    """The desk asked which order is meant."""

    about: str  # what the customer asked of it: an action to draft, or one of the order worker's questions
    orders: tuple[str, ...]  # as the reply listed them


@dataclass(frozen=True)
class Topic:
    """What was last spoken of."""

    inquiry: str = ""
    orders: tuple[str, ...] = ()
    products: tuple[str, ...] = ()
