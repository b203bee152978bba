import asyncio
import threading
import time

import pytest

from handiwork.tools.browser import downloads
from support.http import Response

FILE = {"Content-Type": "application/zip", "Content-Disposition": "attachment; filename=big.zip"}


@pytest.mark.parametrize(
    ("label", "stated"), [("Link", {}), ("Blank", {}), ("Link", {"Content-Length": 10**10})]
)
async def test_a_download_without_end_is_stopped_at_the_limit(browser, monkeypatch, label, stated):
    monkeypatch.setattr(downloads, "_LARGEST_DOWNLOAD", 2**20)
    hung_up = threading.Event()

    def endless():
        try:
            while True:
                time.sleep(0.01)
                yield bytes(50_000)
        finally:
            hung_up.set()

    await browser.open(
        "<a href=/file>Link</a> <a href=/file target=_blank>Blank</a>",
        file=lambda _: Response(endless(), headers=FILE | stated),
    )
    result = await browser.click(label)
    assert "larger than 1 MB" in result.text and not result.files
    assert await asyncio.to_thread(hung_up.wait, 60)
