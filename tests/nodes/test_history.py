from handiwork.domain.actions import Call
from handiwork.domain.journal import Decision, Performed, Place, Thought, Withheld
from handiwork.llm.question import Message
from handiwork.llm.tokens import count_tokens
from handiwork.nodes.history import conversation
from handiwork.nodes.progress import progress
from handiwork.nodes.records import PastStep, past_steps


def past(number, name="click", text="Clicked.", seen="page", error=False):
    call = Call(name=name)
    decision = Decision(thought=Thought(memory=f"memory {number}"), calls=[call], seen=seen)
    return PastStep(number, decision, [(call, Performed(text=text, shown=text, error=error))])


def messages(steps, room):
    return conversation("system", "THE TASK", steps, Message("user", "observation"), room)


def test_history_only_grows_and_only_the_last_message_has_the_observation():
    steps = [past(n) for n in range(1, 5)]
    before, after = messages(steps[:3], 9000), messages(steps, 9000)
    assert after[: len(before) - 1] == before[:-1]
    assert [m.role for m in after] == ["system", "user", *["assistant", "user"] * 4]
    assert ["observation" in m.text for m in after] == [False] * 9 + [True]


def test_old_steps_are_condensed_but_the_task_and_memory_stay():
    text = "\n".join(
        m.text for m in messages([past(n, text="word " * 200) for n in range(1, 61)], 3000)
    )
    assert count_tokens(text) <= 3000
    assert all(
        part in text for part in ("THE TASK", "memory 60", "condensed to fit", "observation")
    )


def test_one_huge_step_is_cut_and_says_so():
    text = "\n".join(m.text for m in messages([past(1, text="word " * 50_000)], 3000))
    assert count_tokens(text) <= 3000
    assert "were cut to fit" in text


def test_repeating_and_alternating_are_noticed():
    same = [past(n) for n in range(5)]
    assert [progress(same[:n]) for n in (2, 3, 5)] == ["fine", "repeating", "stuck"]
    assert progress([past(n, name="ab"[n % 2]) for n in range(9)]) == "stuck"
    assert progress([past(n, name=str(n), error=True) for n in range(7)]) == "stuck"


def test_the_same_action_on_a_changing_page_is_progress():
    assert progress([past(n, seen=f"page {n}") for n in range(20)]) == "fine"


async def test_a_step_is_read_again_until_the_next_one_is_decided(journal):
    one, two = Place("t", 1), Place("t", 2)
    decision = Decision(thought=Thought(), calls=[Call(name="wait")])
    await journal.record(one, decision)
    assert past_steps(journal, one)[0].results == []
    await journal.record(one, Performed(text="Refused words"))
    assert past_steps(journal, one)[0].results[0][1].text == "Refused words"
    await journal.record(one, Withheld())
    await journal.record(two, decision)
    first = past_steps(journal, two)[0]
    assert "Refused words" not in first.results[0][1].text
    assert past_steps(journal, two)[0] is first
