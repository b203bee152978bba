"""The loop that a programmer would write for the catalogue. It runs in a process of its own."""

import asyncio
import json
import sys
import time

from playwright.async_api import BrowserContext, async_playwright

_READ = """() => [document.querySelector('.price'), document.querySelector('.stock'),
    ...document.querySelectorAll('main td')].map(element => element.textContent.trim())"""


async def read_pages(context: BrowserContext, links: list[str], found: list[list[str]]) -> None:
    page = await context.new_page()
    while links:
        await page.goto(links.pop())
        found.append(await page.evaluate(_READ))


async def main(browser: str, arguments: list[str], tabs: int, links: list[str]) -> None:
    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(executable_path=browser, args=arguments)
        found: list[list[str]] = []
        started = time.perf_counter()
        context = await chromium.new_context()
        await asyncio.gather(*(read_pages(context, links, found) for _ in range(tabs)))
        print(json.dumps({"seconds": time.perf_counter() - started, "found": found}))
        await chromium.close()


if __name__ == "__main__":
    asyncio.run(main(**json.load(sys.stdin)))
