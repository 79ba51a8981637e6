"""How a result shows in a notebook."""

import pytest
from IPython.core.formatters import DisplayFormatter

from helpers import load_inquiries, ready_experiments, recorded_wordings


@pytest.mark.parametrize("make", [load_inquiries, ready_experiments, recorded_wordings])
def test_a_notebook_saves_a_list_or_dict_as_its_cards_text(make):
    assert DisplayFormatter().format(make())[0]["text/plain"] == str(make())
