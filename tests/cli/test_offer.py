import io
import sys

import pytest

from handiwork.cli.offer import offer_model
from handiwork.domain.settings import Settings
from handiwork.runs.opening import open_engine


@pytest.mark.parametrize(
    ("typed", "at_terminal", "provider"),
    [("y\n", True, "kimi"), ("n\ny\n", True, "local"), ("\n\n", True, None), ("y\n", False, None)],
)
async def test_only_an_offer_that_a_person_accepts_is_saved(
    typed, at_terminal, provider, monkeypatch
):
    for name, stream in {"stdin": io.StringIO(typed), "stderr": io.StringIO()}.items():
        stream.isatty = lambda: at_terminal
        monkeypatch.setattr(sys, name, stream)
    async with open_engine(Settings(kimi_api_key="k")) as engine:
        await offer_model(engine, "auto")
        assert engine.settings.provider == provider
