import pytest

from handiwork import sdk
from support.cast import Cast, done


@pytest.fixture
def options(model):
    return {"base_url": model.base_url, "model": "scripted"}


def test_the_export_list_is_the_documented_one():
    assert sdk.__all__ == [
        "ActionError",
        "ActionResult",
        "DatasetView",
        "Errand",
        "Event",
        "Handiwork",
        "HandiworkError",
        "RunDetail",
        "action",
    ]


async def test_an_errand_takes_a_file_and_gives_events_and_datasets(model, options, tmp_path):
    (tmp_path / "prices.csv").write_text("item,price\ntea,38\n", encoding="utf-8")
    model.script = Cast(worker=[done("Tea is 38.")])
    async with sdk.Handiwork(**options) as handiwork:
        errand = await handiwork.start("How much?", agent="tools", files=["prices.csv"])
        assert [event async for event in errand.events()][-1].data == {"status": "completed"}
        run = await (await handiwork.find(errand.id)).wait()
        assert run.answer == "Tea is 38."
        assert (await errand.dataset("d1")).rows == [["tea", 38]]
        assert await errand.read(run.attachments[0].id) == b"item,price\ntea,38\n"


async def test_a_registered_action_that_writes_waits_for_approval(model, options):
    rung = []

    @sdk.action()
    async def ring(environment, times: int) -> sdk.ActionResult:
        rung.append(times)
        return sdk.ActionResult(text="It rang at 440 Hz.")

    model.script = Cast(worker=[{"ring": {"times": "2"}}, done("It rang at 440 Hz.")])
    async with sdk.Handiwork(actions=[ring], **options) as handiwork:
        errand = await handiwork.start("Ring twice.", agent="tools")
        (question,) = (await errand.wait()).questions
        assert rung == []
        await errand.resume({question.id: True})
        assert ((await errand.wait()).answer, rung) == ("It rang at 440 Hz.", [2])


async def test_bad_input_names_its_cause(options):
    with pytest.raises(sdk.HandiworkError, match="no setting named modle"):
        sdk.Handiwork(modle="x")
    async with sdk.Handiwork(**options) as handiwork:
        with pytest.raises(sdk.HandiworkError, match="message"):
            await handiwork.start(" ")
        with pytest.raises(sdk.HandiworkError, match=r"cannot read missing\.csv"):
            await handiwork.start("x", files=["missing.csv"])
