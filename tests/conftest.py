import importlib
import signal

import pytest

from tests.support.server import Server


@pytest.fixture(autouse=True)
def fresh_learner(tmp_path, monkeypatch):
    """No saved work and no earlier connect()."""
    monkeypatch.setenv("HARU_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(importlib.import_module("helpers.engines.connect"), "_last", None)


@pytest.fixture(autouse=True, scope="session")
def interruptible():
    """Take interrupts as a kernel does. A shell starts its background jobs with SIGINT ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def server():
    with Server() as running:
        yield running
