import pytest

from handiwork.domain.errors import Conflict
from handiwork.domain.journal import RUN, Closed, Entry, Performed, Place, UserInput, Warned

pytestmark = pytest.mark.usefixtures("each_database")


def test_no_two_entries_are_stored_as_one_kind():
    kinds = [kind.kind for kind in Entry.__subclasses__()]
    assert len(kinds) == len(set(kinds))


async def test_entries_are_found_by_kind_and_task_in_the_order_of_their_places(journal):
    for place in (Place("t1", 10), Place("t10", 1), Place("t1", 2, 1), Place("t1", 2)):
        await journal.record(place, Performed(text=place.id))
    await journal.record(RUN, Warned(text="Careful."))
    await journal.load(journal.attempt)
    assert [each.text for each in journal.all(Performed, "t1")] == ["t1.2.0", "t1.2.1", "t1.10.0"]
    assert (len(journal.all(Performed)), journal.get(Performed, Place("t2", 1))) == (4, None)


async def test_a_row_is_in_memory_only_while_it_is_open(journal):
    place = Place("t1", 1, row=7)
    await journal.record(place, Performed(text="Sent."))
    journal.close_row("t1", 7)
    await journal.load(journal.attempt)
    assert not journal.has(Performed, place)
    await journal.open_row(7)
    assert (journal.require(Performed, place).text, journal.all(Performed)) == ("Sent.", [])


async def test_a_closed_run_refuses_a_correction_but_not_its_repetition(store, journal):
    (run,) = await store.runs.find()
    for message in ("a", "a", "b", "a"):
        await store.runs.send(run.id, UserInput(message=message))
    await journal.record(RUN, Closed())
    await store.runs.send(run.id, UserInput(message="a"))
    with pytest.raises(Conflict, match="too late"):
        await store.runs.send(run.id, UserInput(message="c"))
    assert [given.message for given in await journal.inputs()] == ["a", "b", "a"]
