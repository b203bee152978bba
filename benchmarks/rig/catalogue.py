"""A shop with a page for each product, and the scripted model that reads them for either agent."""

import re
import time
from pathlib import Path
from typing import Any

from jinja2 import Template

from tests.support import cast, rows
from tests.support.http import Response, Site
from tests.support.model import Chat

FIELDS = ["Price", "Stock", "Article", "Maker", "Height"]

_PAGE = Template(Path(__file__).with_name("product.html").read_text(encoding="utf-8"))
_SECTIONS = ["Ceiling", "Desk", "Floor", "Garden", "Bulbs", "Shades", "Offers", "Returns"]
_MAKERS = ["Aurora Works", "Nordlys", "Casa Luce", "明光灯饰", "Hale & Daughters"]


def facts(number: int) -> dict[str, str]:
    return {
        "Name": f"Lamp {number}",
        "Path": f"/lamp/{number}",
        "Price": f"€{20 + number * 7919 % 400}.{number * 13 % 90 + 10}",
        "Stock": str(1001 + number * 31 % 700),
        "Article": f"BL-{50_000 + number}",
        "Maker": _MAKERS[number % len(_MAKERS)],
        "Height": f"{25 + number * 11 % 140} cm",
    }


class Catalogue:
    """It is also the model's script. Each page takes the site `latency` seconds."""

    def __init__(self, site: Site, count: int, latency: float) -> None:
        self._latency = latency
        self.links = [site.url + facts(number)["Path"] for number in range(count)]
        self.chats: list[Chat] = []
        self.served: list[float] = []
        """When the site sent each page."""
        self.read: list[int] = []
        """The pages that browser-use has shown its model."""
        self.task = f"Read {', '.join(FIELDS)} from each of these pages: {' '.join(self.links)}"
        self.max_steps = count + 2
        plan = [rows.for_each("read ${Link}", FIELDS)]
        self._ours = cast.Cast(planner=plan, browser=self._read_one)
        site.requests.clear()
        site.pages.update({facts(n)["Path"]: lambda _, n=n: self._page(n) for n in range(count)})

    def __call__(self, chat: Chat) -> Any:
        self.chats.append(chat)
        return self._theirs(chat) if "response_format" in chat.body else self._ours(chat)

    def csv(self) -> bytes:
        return rows.as_csv([{"Key": f"Lamp {n}", "Link": url} for n, url in enumerate(self.links)])

    def _page(self, number: int) -> Response:
        time.sleep(self._latency)
        self.served.append(time.perf_counter())
        others = [facts(number + step) for step in range(1, 7)]
        return Response(_PAGE.render(facts=facts(number), others=others, sections=_SECTIONS))

    def _read_one(self, chat: Chat) -> Any:
        number = int(rows.key_of(chat).split()[1])
        if not rows.is_at(chat, self.links[number]):
            return cast.step(cast.go(self.links[number]))
        return cast.step(rows.found(**{name: facts(number)[name] for name in FIELDS}))

    def _theirs(self, chat: Chat) -> Any:
        """This is the least that browser-use can do: one call a page, with the values as memory."""
        memory = "Starting."
        if shown := re.findall(r"BL-(\d+)", chat.last.rpartition("<browser_state>")[2]):
            self.read.append(int(shown[-1]) - 50_000)
            memory = ", ".join(facts(self.read[-1])[name] for name in FIELDS)
        if len(self.read) == len(self.links):
            return {"memory": memory, "action": [cast.done("All pages have been read.")]}
        return {"memory": memory, "action": [{"navigate": {"url": self.links[len(self.read)]}}]}
