"""The traits of the built-in actions, for code that has only a stored name to go by."""

from functools import cache

from ..domain.actions import Traits
from ..tools.action import Action
from ..tools.browser.actions import browser_actions
from ..tools.general.toolkit import every_general_action
from ..tools.maps.toolkit import route
from .control import COMMON_ACTIONS


def traits_of(agent: str, name: str) -> Traits:
    """Look up an agent's action. One that is not built in counts as a write."""
    action = built_in_actions(agent).get(name)
    return action.traits if action else Traits()


def built_in_actions(agent: str) -> dict[str, Action]:
    """Return, by name, what an agent may be offered under any settings. These cannot be run."""
    return _built_in(agent == "browser")


@cache
def _built_in(in_browser: bool) -> dict[str, Action]:
    own = browser_actions(vision=True) if in_browser else [*every_general_action(), route]
    return {action.name: action for action in [*own, *COMMON_ACTIONS]}
