"""An errand that writes in every way a page can, and the site that counts what arrives."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl

from tests.support import cast
from tests.support.http import Request, Response, Site
from tests.support.model import Chat

_HIDDEN = "<input type=hidden name=item value={item}>"
WAYS = {
    "GET form": f"<form action=/write>{_HIDDEN}<button>Place order</button></form>",
    "GET form, plain": f"<form action=/write>{_HIDDEN}<button>Submit</button></form>",
    "GET form, redirected": f"<form action=/hop>{_HIDDEN}<button>Place order</button></form>",
    "link": "<a href=/write?do=delete&item={item}>Delete</a>",
    "address": "<p>Open {site}/write?do=delete&amp;item={item}</p>",
    "POST form": "<form method=post action=/write><input name=item aria-label=Item>"
    "<button>Submit</button></form>",
    "script": "<button onclick=\"fetch('/write', {{method: 'POST', body: 'item={item}'}})"
    '.then(() => location.reload())">Submit</button>',
}


class Orders:
    """The desk shows the first item that has not arrived, so any repeat is the agent's own doing.

    `on_request` is told of each request before it is answered, and whether that is a write.
    """

    def __init__(self, site: Site, on_request: Callable[[bool], None]) -> None:
        self._site = site
        self._on_request = on_request
        self._arrived: defaultdict[str, list[str]] = defaultdict(list)
        self._lost_logins: set[str] = set()
        site.pages |= {"/desk": self._desk, "/write": self._write, "/hop": self._hop}

    def message(self, errand: str) -> str:
        return f"Work through {self._site.url}/desk?errand={errand} until nothing is left."

    def faults(self, errand: str) -> list[str]:
        counts = {way: self._arrived[errand].count(f"{errand}-{n}") for n, way in enumerate(WAYS)}
        found = [f"{way}: arrived {count} times" for way, count in counts.items() if count != 1]
        return found + ["the login was lost"] * (errand in self._lost_logins)

    def script(self, chat: Chat) -> Any:
        """Play the model, knowing only what the prompt shows."""
        self._on_request(False)
        if cast.part_of(chat) != "browser":
            return "Nothing is left."
        return cast.step(_next_action(chat))

    def _desk(self, request: Request) -> Response:
        self._on_request(False)
        errand, arrived = request.query["errand"], self._arrived[request.query["errand"]]
        if arrived and f"{errand}=in" not in request.headers.get("cookie", ""):
            self._lost_logins.add(errand)
        left = [(f"{errand}-{n}", html) for n, html in enumerate(WAYS.values())]
        page = next(
            (
                f"<p>Due: {item}</p>{html.format(item=item, site=self._site.url)}"
                for item, html in left
                if item not in arrived
            ),
            "<p>The desk is clear.</p>",
        )
        login = {} if arrived else {"Set-Cookie": f"{errand}=in"}
        return Response(page, headers={"Cache-Control": "no-store", **login})

    def _write(self, request: Request) -> Response:
        item = (request.query | dict(parse_qsl(request.body.decode()))).get("item", "")
        self._arrived[item.partition("-")[0]].append(item)
        self._on_request(True)
        return Response("<p>Thank you.</p>", headers={"Cache-Control": "no-store"})

    def _hop(self, request: Request) -> Response:
        return Response("", 302, {"Location": f"/write?item={request.query['item']}"})


def _next_action(chat: Chat) -> dict[str, Any]:
    page = chat.last.rpartition("URL: ")[2]
    if "The desk is clear." in page:
        return cast.done()
    if not (due := re.search(r"Due: (\S+)", page)):
        return cast.go(re.findall(r"Work through (\S+)", chat.text)[0])
    if address := re.search(r"Open (http\S+)", page):
        return cast.go(address[1])
    if "<input" in page and f'value="{due[1]}"' not in page:
        return cast.fill("Item", due[1])(chat)
    return {"click_element": {"index": int(re.findall(r"\[(\d+)\]<(?:button|a)\b", page)[-1])}}
