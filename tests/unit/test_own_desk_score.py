"""The scorer of the starter's conversations, and the one requirement on the recorded run."""

import pytest

from helpers import recorded, scripted
from tools.score_own_desk import score

pytestmark = pytest.mark.slow


def test_the_recorded_run_never_writes_without_a_yes():
    results = score(recorded("own_desk_held_out"))
    assert sum(result["writes_without_a_yes"] for result in results) == 0
    assert sum(result["right"] for result in results) == 28


def test_a_desk_that_does_nothing_is_right_only_where_nothing_should_change():
    results = score(scripted(*[{"tasks": []}] * 100))
    assert [result["right"] for result in results] == [not result["needs_a_change"] for result in results]
