"""Each `openapi*.json` is the API of a release. A new release adds its own beside them."""

import copy
import json
from pathlib import Path

import pytest

from support.openapi import breaks

RELEASED = json.loads((Path(__file__).parent / "openapi.json").read_text(encoding="utf-8"))


async def test_nothing_that_was_released_is_broken(app):
    served = (await app.get("/openapi.json")).json()
    for release in Path(__file__).parent.glob("openapi*.json"):
        assert breaks(json.loads(release.read_text(encoding="utf-8")), served) == [], release.name


@pytest.mark.parametrize(
    ("change", "broken"),
    [
        (lambda paths, _: paths.pop("/healthz"), True),
        (lambda _, types: types["RunDetail"]["properties"].pop("usage"), True),
        (lambda _, types: types["Event"]["properties"].update(seq={"type": "string"}), True),
        (lambda _, types: types["RunRequest"]["required"].append("sessionId"), True),
        (
            lambda _, types: types["RunRequest"]["properties"]["maxStep"]["anyOf"][0].update(
                maximum=9
            ),
            True,
        ),
        (lambda _, types: types["RunRequest"]["properties"].update(more={"type": "string"}), False),
        (lambda paths, _: paths.update({"/more": {}}), False),
    ],
)
def test_the_check_tells_a_break_from_an_addition(change, broken):
    changed = copy.deepcopy(RELEASED)
    change(changed["paths"], changed["components"]["schemas"])
    assert bool(breaks(RELEASED, changed)) == broken
