"""HTML to PDF, in the browser."""

import asyncio

from playwright.async_api import Error

from ...domain.errors import ActionError
from ..browser.chromium import Chromium
from ..net.guard import Guard
from .renderer import Printer

_SECONDS = 180


def printer_for(chromium: Chromium, guard: Guard) -> Printer:
    """The page that it prints can fetch nothing."""

    async def print_page(html: str) -> bytes:
        try:
            async with asyncio.timeout(_SECONDS), chromium.context(guard) as context:
                context.set_default_timeout(0)
                await context.set_offline(True)
                await context.route("**", lambda route: route.abort())
                page = await context.new_page()
                # A4 without its margins, so that charts are laid out for the paper.
                await page.set_viewport_size({"width": 744, "height": 1000})
                await page.set_content(html)
                return await page.pdf(format="A4", print_background=True, tagged=True, outline=True)
        except TimeoutError:
            raise ActionError(f"Printing took more than {_SECONDS} seconds.") from None
        except Error as error:
            raise ActionError(f"The browser could not print: {error.message}") from error

    return print_page
