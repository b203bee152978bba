import pytest

from support.recipes import Weather, record, save, switch_off


@pytest.fixture
def weather(site):
    return Weather(site)


@pytest.fixture
async def saved(app, model, weather):
    """The recorded errand, as the recipe `weather`. The model is off afterwards."""
    saved = await save(app, await record(app, model, weather))
    switch_off(model)
    return saved


@pytest.fixture
async def no_model(serve):
    """A server on the same home with no model configured."""
    return await serve(base_url=None, api_key=None, model=None)


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    """These sites draw themselves at once, so a missing element is not worth waiting for."""
    monkeypatch.setattr("handiwork.nodes.replay.finding._PAUSE_SECONDS", 0)
