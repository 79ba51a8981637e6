"""The real recordings that come with the course."""

from ..base.errors import InputError
from ..base.messages import say
from ..base.paths import DATA
from .llm import LLM
from .replay.engine import ReplayEngine


def recorded(name: str) -> LLM:
    """An LLM that replays data/recordings/<name>. It does not replace the one from `connect()`."""
    names = sorted(path.name for path in (DATA / "recordings").glob("*") if path.is_dir())
    if name not in names:
        raise InputError(say("core.not_shipped", name=name, names=", ".join(names)))
    engine = ReplayEngine(DATA / "recordings" / name)
    return LLM(engine, engine.model)
