"""A list that had one page when it was recorded may have more by now."""

import re

from ...tools.browser.environment import BrowserEnvironment
from ...tools.browser.frame import Element as Handle
from ...tools.browser.reading.script import run
from ...tools.environment import Environment

_ONWARD = re.compile(
    r"\W*(?:next(?: page)?|(?:load|show) more|下一?页|后一?页|加载更多)\W*|[›»>]", re.IGNORECASE
)


async def has_next_page(environment: Environment) -> bool:
    """Whether the page has a pager that leads on."""
    if not isinstance(environment, BrowserEnvironment):
        return False
    for frame in await (await environment.tab()).frames.all():
        controls = [
            c for role in ("link", "button") for c in await frame.run("candidates", role, "")
        ]
        for control in (c for c in controls if _ONWARD.fullmatch(c["name"])):
            pager = await run(Handle(frame, control["id"]), "describePager")
            if await run(frame, "findPager", pager, 0):
                return True
    return False
