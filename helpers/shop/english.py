"""The shop's names and policy passages in English."""

import tomllib
from functools import cache

from ..base.paths import DATA


@cache
def _table() -> dict[str, str]:
    return tomllib.loads((DATA / "shop" / "english.toml").read_text(encoding="utf-8"))


def english(key: str, otherwise: str = "") -> str:
    """By a name, or a passage's id. What a learner added to the shop stays as they wrote it."""
    return _table().get(key, otherwise or key)
