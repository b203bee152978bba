"""MiniWoB++, served from the package's HTML and judged by each page's own reward."""

import math
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from . import installed
from .servers import Files, in_thread
from .task import Ending, Task, Trial, Verdict

MAX_STEP = 10
_MESSAGE = (
    "Open {url} and do the task that is stated at the top of the page. "
    'You have one attempt, which ends when the page says "Episode over".'
)


def tasks() -> dict[str, Task]:
    """Every task type that the package registers. Importing it would need Selenium."""
    package = installed.package("miniwob")
    source = (package / "registration.py").read_text(encoding="utf-8")
    names = re.findall(r'id="miniwob/(.+)-v\d+"', source)
    return {name: partial(_episode, package / "html", name) for name in names}


@contextmanager
def _episode(html: Path, name: str, seed: int) -> Iterator[Trial]:
    group, _, site = name.partition(".")
    page = f"/{group}/{site}/wrapper.html" if site else f"/miniwob/{name}.html"
    rewards: list[float] = []
    over = Ending()
    with in_thread(partial(_Pages, page, seed, rewards, over, directory=html)) as url:
        message = _MESSAGE.format(url=url + page)
        yield Trial(
            message, lambda _: _verdict(rewards), max_step=MAX_STEP, url=url + page, over=over
        )


def _verdict(rewards: list[float]) -> Verdict:
    if not rewards:
        return Verdict(False, "the episode never ended", 0)
    return Verdict(math.isclose(rewards[0], 1), f"reward {rewards[0]:g}", rewards[0])


class _Pages(Files):
    def __init__(
        self, page: str, seed: int, rewards: list[float], over: Ending, *args: Any, **kw: Any
    ) -> None:
        self._page, self._seed, self._rewards, self._over = page, seed, rewards, over
        super().__init__(*args, **kw)

    def do_GET(self) -> None:
        path = urlsplit(self.path).path
        if path == "/episode.js":
            self.send_text(Path(__file__).with_name("episode.js").read_bytes(), "text/javascript")
        elif path != self._page:
            super().do_GET()
        elif self._rewards:
            self.send_text(b"Episode over", "text/plain")
        else:
            script = f'<script src="/episode.js" data-seed="{self._seed}"></script>'
            self.send_text(
                Path(self.translate_path(path)).read_bytes() + script.encode(), "text/html"
            )

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != "/reward":
            self.send_error(404)
            return
        self._rewards.append(0 if body == b"null" else float(body))  # JSON's way to write NaN
        self._over.set()
        time.sleep(self._over.hold_seconds)
        self.send_text(b"", "text/plain")
