"""Who the planner can delegate to.

A new agent is one entry here, with `prompts/offers/<name>.md` for the planner and, for a ReAct
agent, `prompts/agents/<name>.md` for itself. The graph gets a node for each entry.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from ..domain.profiles import Profile
from ..domain.settings import Settings
from ..tools.action import Action
from ..tools.environment import Toolkit
from ..tools.general.toolkit import GeneralToolkit
from ..tools.maps.toolkit import MapToolkit, map_available
from ..tools.render.chart import render_chart
from ..tools.render.document import render_document
from ..tools.render.renderer import Printer, Renderer
from ..tools.render.table import render_table
from ..tools.scope import Scope


@dataclass(frozen=True)
class Equipment:
    """What one run's toolkits are made from."""

    scope: Scope
    browser: Toolkit
    printer: Printer
    extra_actions: Callable[[], Awaitable[Sequence[Action]]]
    """This gives the actions of MCP servers and knowledge bases."""


@dataclass(frozen=True)
class ReactAgent:
    toolkit: Callable[[Equipment], Toolkit]
    available: Callable[[Settings], bool] = lambda _: True
    browses: bool = False
    """It can act on a web page, and not only read it."""


REACT_AGENTS: dict[str, ReactAgent] = {
    "browser": ReactAgent(lambda e: e.browser, browses=True),
    "tools": ReactAgent(lambda e: GeneralToolkit(e.scope, e.printer, e.browser, e.extra_actions)),
    "map": ReactAgent(lambda e: MapToolkit(e.scope), map_available),
}

RENDERERS: dict[str, Renderer] = {
    "table": render_table,
    "chart": render_chart,
    "document": render_document,
}

DRAW_ROWS = ("table", "chart")
"""These renderers can do nothing without a dataset."""


def on_offer(profile: Profile, settings: Settings) -> list[str]:
    usable = [name for name, agent in REACT_AGENTS.items() if agent.available(settings)]
    wanted = [profile.solo] if profile.solo else profile.agents
    return [name for name in (*usable, *RENDERERS) if wanted is None or name in wanted]
