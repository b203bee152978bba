import pytest

from handiwork.domain.journal import Decision, Performed, Place, Started
from handiwork.nodes.recorded import begun_actions, successful


@pytest.mark.parametrize(("then", "kept"), [("Place order", [2]), ("My orders", [1, 2])])
async def test_a_click_that_was_cut_off_and_done_again_is_recorded_once(journal, then, kept):
    for step, name in ((1, "Place order"), (2, then)):
        call = {"name": "click_element", "arguments": {"index": step}}
        intent = {"targets": {"index": {"role": "button", "name": name}}}
        place = Place("t1", step)
        await journal.record(place, Decision(thought={}, calls=[call]))
        await journal.record(place, Started(call=call, intent=intent, may_write=True))
        await journal.record(place, Performed(text="…", outcome_unknown=step == 1))
    actions = successful(begun_actions(journal, "browser", Place("t1", 2)))
    assert [action.place.step for action in actions] == kept
