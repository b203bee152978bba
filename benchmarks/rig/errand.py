"""One errand for both agents: type a code, choose a city, click, and follow a link to the next."""

import random
import re
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

from jinja2 import Template

from tests.support import cast
from tests.support.http import Response, Site
from tests.support.model import Chat

from ..evaluate.task import EvaluationError

KINDS = ("types", "chooses", "clicks", "follows a link")
"""Each parcel takes these steps, in this order."""

_PAGE = Template(Path(__file__).with_name("desk.html").read_text(encoding="utf-8"), autoescape=True)
_CITIES = ["Beijing", "Lisbon", "Nairobi"]
_MEMORY = "Checking the parcels one by one."


class Errand:
    """It is also the model's script, which knows only what each prompt shows."""

    def __init__(self, site: Site, rows: int, parcels: int) -> None:
        self._site = site
        self._answer = ""
        codes = random.sample(range(1000, 10000), parcels + 1)
        self.parcels = [(f"P{code}", random.choice(_CITIES)) for code in codes]
        """The last one is only reported."""
        self.url = f"{site.url}/desk/0"
        self.arrivals: list[float] = []
        """When each step began, on the clock that events are stamped by."""
        self.chats: list[Chat] = []
        self.max_steps = len(KINDS) * parcels + 2
        self.task = (
            f"Open {self.url} and check {parcels} parcels: type the next parcel's code, choose its "
            "city, click Check and follow Go on. Then tell me the code of the one after."
        )
        site.requests.clear()
        site.pages["/checked"] = Response("")
        for n, (code, city) in enumerate(self.parcels):
            facts = {"code": code, "city": city, "cities": _CITIES, "onward": f"/desk/{n + 1}"}
            site.pages[f"/desk/{n}"] = Response(_PAGE.render(rows=rows, **facts))

    def __call__(self, chat: Chat) -> Any:
        arrived, ours = time.time(), "response_format" not in chat.body
        self.chats.append(chat)
        if ours and (part := cast.part_of(chat)) != "browser":
            return self._answer if part == "summary" else cast.PASS
        action = self._action(chat, arrived, ours=ours)
        if ours:
            return cast.step(action, memory=_MEMORY)
        return {"memory": _MEMORY, "action": [action]}

    def _action(self, chat: Chat, arrived: float, *, ours: bool) -> dict[str, Any]:
        # Both agents put the page after the history.
        shown = [*re.finditer(r"Next parcel: (P\d+) for (\w+)", chat.last)]
        if not shown:
            return {"go_to_url" if ours else "navigate": {"url": self.url}}
        (code, city), page = shown[-1].groups(), chat.last[shown[-1].end() :]
        parcel, kind = divmod(len(self.arrivals), len(KINDS))
        self.arrivals.append(arrived)
        if parcel == len(self.parcels) - 1:
            self._answer = f"The next parcel is {code}."
            return cast.done(self._answer)
        tag, own_name, their_name, more = [
            ("input", "input_text", "input", {"text": code}),
            ("select", "select_option", "select_dropdown", {"text": city}),
            ("button", "click_element", "click", {}),
            ("a", "click_element", "click", {}),
        ][kind]
        index = int(re.findall(rf"\[(\d+)\]<{tag}\b", page)[0])
        return {own_name if ours else their_name: {"index": index, **more}}

    def verify(self, agent: str, answer: str) -> None:
        checked = [(hit.query["code"], hit.query["city"]) for hit in self._site.hits("/checked")]
        if checked != self.parcels[:-1] or self.parcels[-1][0] not in answer:
            raise EvaluationError(
                f"{agent} did not do the errand. The parcels were {self.parcels}; the site got "
                f"{checked}, and the answer was {answer!r}."
            )

    def seconds(self) -> list[float]:
        """Return how long each step took."""
        return [end - start for start, end in pairwise(self.arrivals)]
