"""The `tools` agent's searches."""

from collections.abc import Awaitable, Callable, Sequence

from ...domain.actions import ActionResult
from ..action import Action, action
from ..environment import Environment, Toolkit
from .borrowed import BrowserEngine, McpEngine
from .hits import Engine
from .pages import search_web
from .pictures import search_pictures

_MOST_PICTURES = 6


def search_actions(
    browser: Toolkit | None, extra: Callable[[], Awaitable[Sequence[Action]]]
) -> list[Action]:
    borrowed: dict[str, Engine] = {"mcp": McpEngine(extra)}
    if browser:
        borrowed["browser"] = BrowserEngine(browser)

    @action(reads_only=True, uses_a_service=True)
    async def web_search(environment: Environment, query: str) -> ActionResult:
        return await search_web(environment.scope, query, borrowed)

    return [web_search, find_pictures]


@action(reads_only=True, uses_a_service=True)
async def find_pictures(environment: Environment, query: str, count: int = 1) -> ActionResult:
    """Search for pictures and save them as files."""
    return await search_pictures(environment.scope, query, max(1, min(count, _MOST_PICTURES)))
