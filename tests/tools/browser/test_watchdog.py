import asyncio
import signal
import sys

import psutil
import pytest

from handiwork.domain.errors import ActionError
from handiwork.tools.browser.chromium import Chromium
from support.forked import alive
from support.http import Response

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it sends POSIX signals")

PAGE = """<script>document.cookie ||= `visit=${Math.random()}`</script>
<input aria-label=Name><button onclick="fetch('/order', {method: 'POST'})">Order</button>"""


@pytest.fixture
async def chromium(scope, monkeypatch):
    """A browser of the test's own, since it is about to be broken."""
    monkeypatch.setattr("handiwork.tools.browser.watchdog.ANSWER_SECONDS", 2)
    own = Chromium(scope.settings)
    yield own
    await own.close()


async def process_of(browser):
    session = await (await browser.env.session.context()).browser.new_browser_cdp_session()
    found = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    return psutil.Process(next(each["id"] for each in found if each["type"] == "browser"))


async def test_the_tabs_come_back_after_the_driver_dies(browser, site):
    await browser.open(PAGE)
    await browser.type("Name", "Mei")
    (await process_of(browser)).parent().kill()
    await asyncio.sleep(0.1)
    page = await browser.look()
    assert "restarted" in page and 'value="Mei"' in page
    assert "visit=" in site.hits("/")[-1].headers["cookie"]


async def test_a_browser_that_freezes_in_a_write_is_replaced_and_the_outcome_is_unknown(
    browser, site
):
    await browser.open(PAGE)
    frozen = await process_of(browser)
    site.pages["/order"] = lambda _: frozen.send_signal(signal.SIGSTOP) or Response("")
    with pytest.raises(ActionError, match="outcome unknown"):
        await browser.click("Order")
    assert "restarted" in await browser.look() and browser.line("Order")
    assert len(site.hits("/order")) == 1 and not alive([frozen])
