"""The errand's actions as bare DevTools calls: nothing is checked, observed, stored or asked."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from playwright.async_api import Browser, CDPSession, async_playwright

from .errand import Errand
from .launch import PLAIN_FLAGS


@asynccontextmanager
async def open_floor(browser: str) -> AsyncIterator[Callable[[Errand], Awaitable[str]]]:
    """Give a function that does an errand, and returns the text of its last page's first line."""
    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(executable_path=browser, args=PLAIN_FLAGS)
        yield partial(_do, chromium)
        await chromium.close()


async def _do(chromium: Browser, errand: Errand) -> str:
    page = await chromium.new_page(viewport={"width": 1280, "height": 900})
    await page.goto(errand.url)
    session, parsed = await page.context.new_cdp_session(page), asyncio.Event()
    session.on("Page.domContentEventFired", lambda _: parsed.set())
    await session.send("Page.enable")
    errand.arrivals.append(time.time())
    for code, city in errand.parcels[:-1]:
        await _click(session, "code")
        keys = [
            {"type": kind, "key": key, "text": key} for key in code for kind in ("keyDown", "keyUp")
        ]
        await asyncio.gather(*(session.send("Input.dispatchKeyEvent", each) for each in keys))
        errand.arrivals.append(time.time())
        await _value(session, f"city.value = {city!r}; city.dispatchEvent(new Event('change'))")
        errand.arrivals.append(time.time())
        await _click(session, "check")
        errand.arrivals.append(time.time())
        parsed.clear()
        await _click(session, "onward")
        await parsed.wait()
        errand.arrivals.append(time.time())
    last = await _value(session, "document.querySelector('p').textContent")
    await page.close()
    return last


async def _click(session: CDPSession, element: str) -> None:
    box = await _value(session, f"document.all.{element}.getBoundingClientRect().toJSON()")
    button = {"x": box["x"] + 5, "y": box["y"] + 5, "button": "left", "clickCount": 1}
    events = [{"type": kind, **button} for kind in ("mousePressed", "mouseReleased")]
    await asyncio.gather(*(session.send("Input.dispatchMouseEvent", each) for each in events))


async def _value(session: CDPSession, script: str) -> Any:
    reply = await session.send("Runtime.evaluate", {"expression": script, "returnByValue": True})
    return reply["result"]["value"]
