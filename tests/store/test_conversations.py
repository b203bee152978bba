import pytest

from handiwork.domain.runs import RunRequest
from handiwork.store.conversations import StoredConversations

pytestmark = pytest.mark.usefixtures("each_database")


async def test_a_search_finds_either_language_past_a_message_that_holds_a_nul(store):
    for session, message in (("a", "Odd \0 text"), ("b", "查询绿茶 Prices"), ("b", "More")):
        await store.runs.create(RunRequest(message=message, session_id=session))
    [found] = await StoredConversations(store.database).find(["绿茶", "prices"], 10)
    assert (found.session_id, found.runs, found.status) == ("b", 2, "queued")
