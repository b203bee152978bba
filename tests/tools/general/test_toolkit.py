from handiwork.domain.actions import ActionResult, Call, Intent
from handiwork.llm.tokens import estimate_tokens
from handiwork.prompts import compact_json
from handiwork.tools.action import action
from handiwork.tools.general.toolkit import GeneralToolkit
from support.general import Agent


@action(reads_only=True)
async def look_up(environment, word: str):
    return ActionResult(text=word)


@action()
async def send_mail(environment):
    return ActionResult(text="Sent.")


async def extra():
    return [look_up, send_mail]


async def test_the_actions_leave_room_in_a_small_context(scope):
    offered = await Agent(scope).offered()
    assert not {"done", "ask_human", "query"} & offered.keys()
    assert estimate_tokens(compact_json({n: a.schema for n, a in offered.items()})) < 1750


async def test_the_observation_lists_only_the_newest_files(scope):
    desk = await Agent(scope).toolkit.open("t1")
    assert "No files yet" in (await desk.observe()).text
    for number in range(23):
        await scope.workspace.save_file(f"[{number}]<a>.txt", b"x", "upload")
    text = (await desk.observe()).text
    assert "3 more" in text and "[22]‹a>.txt (upload, 1 B)" in text and "[2]" not in text


async def test_extra_actions_are_offered_and_those_that_write_are_risky(scope):
    toolkit = GeneralToolkit(scope, None, None, extra)
    assert (await toolkit.actions())[-2:] == [look_up, send_mail]
    desk = await toolkit.open("t1")
    assert (await desk.inspect(Call(name="send_mail"))).risk
    assert not (await desk.inspect(Call(name="look_up"))).risk
    assert not (await desk.inspect(Call(name="create_file"))).risk


async def test_an_action_that_declares_its_risk_or_effect_is_taken_at_its_word(scope):
    @action(risk=lambda arguments, _: "pays" if arguments["yuan"] else None, always_ask=True)
    async def pay(environment, yuan: int): ...

    @action(effect="edits")
    async def jot(environment): ...

    async def declared():
        return [pay, jot]

    desk = await GeneralToolkit(scope, None, None, declared).open("t1")
    paying = await desk.inspect(Call(name="pay", arguments={"yuan": 3}))
    assert paying == Intent(risk="pays", always_ask=True)
    assert not (await desk.inspect(Call(name="pay", arguments={"yuan": 0}))).risk
    assert await desk.inspect(Call(name="jot")) == Intent()
