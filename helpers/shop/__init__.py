"""하루마켓, the fictional shop. The book has its own; this data and these rules are the course's."""

from .shop import Shop

__all__ = ["Shop"]
