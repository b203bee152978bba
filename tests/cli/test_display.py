import pytest

from handiwork.cli.display import show_event
from support.cast import PASS, Cast, delegate


@pytest.mark.parametrize("passed", [True, False])
async def test_a_review_is_ticked_only_if_it_passed(app, model, capsys, passed):
    model.script = Cast(planner=[delegate("tools", "Think")], Verdict=PASS | {"passed": passed})
    async for logged in app.engine.reader.follow((await app.run()).run_id):
        show_event(logged, as_json=False)
    shown = capsys.readouterr().out
    assert ("✓" in shown, "✗" in shown) == (passed, not passed)
