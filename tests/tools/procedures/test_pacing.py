import asyncio
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from handiwork.domain.errors import ActionError
from handiwork.tools.net.busy import seconds_to_wait
from handiwork.tools.procedures.pacing import AT_ONCE, Pacer


async def most_at_once(pacer, urls):
    inside, most = set(), 0

    async def visit(number, url):
        nonlocal most
        async with pacer.turn(url):
            inside.add(number)
            most = max(most, len(inside))
            await asyncio.sleep(0.01)
            inside.remove(number)

    await asyncio.gather(*(visit(*each) for each in enumerate(urls)))
    return most


async def test_each_site_gets_a_few_requests_at_a_time_and_one_once_it_is_busy():
    pacer = Pacer()
    assert await most_at_once(pacer, ["http://a.test/", "http://b.test/"] * 9) == 2 * AT_ONCE
    async with pacer.turn("http://a.test/") as site:
        site.slow_down(0, time.monotonic())
    assert await most_at_once(pacer, ["http://a.test/"] * 3) == 1
    assert await most_at_once(pacer, ["http://b.test/"] * 9) == AT_ONCE


async def test_a_wait_of_hours_is_reported_and_not_sat_out():
    pacer = Pacer()
    async with pacer.turn("http://a.test/") as site:
        site.slow_down(7200, time.monotonic())
    with pytest.raises(ActionError, match="left alone for 120 minutes"):
        await most_at_once(pacer, ["http://a.test/"])


def test_retry_after_is_seconds_or_a_date():
    soon = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert round(seconds_to_wait(soon) / 600) == 6
    assert [seconds_to_wait(text) for text in ("3", "", "soon")] == [3, None, None]
