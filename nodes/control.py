"""The actions that every agent has."""

from ..domain.actions import ActionResult
from ..domain.journal import Performed
from ..tools.action import action
from ..tools.data.actions import query
from ..tools.environment import Environment


class Asking(ActionResult):
    """Its text is a question, and the person's answer will be the action's result."""


@action(effect="ends")
async def done(_: Environment, success: bool, text: str) -> ActionResult:
    return Performed(text=text, success=success)


@action(effect="asks")
async def ask_human(_: Environment, question: str) -> ActionResult:
    return Asking(text=question)


COMMON_ACTIONS = (query, ask_human, done)
