import pytest

from handiwork.domain.actions import Target
from handiwork.domain.procedures import Element


@pytest.mark.parametrize("kind", [Target, Element])
def test_a_row_that_the_first_release_stored_is_converted_once(kind):
    read = kind.model_validate({"role": "button", "context": "row: row: 7"})
    assert (read.in_row, read.context) == (True, "row: 7")
    assert kind.model_validate(read.model_dump()) == read
    assert kind(role="button", context="row: 7", in_row=False).context == "row: 7"
