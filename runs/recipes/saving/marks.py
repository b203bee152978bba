"""These functions mark a step as optional, or as holding the model's own words or judgement."""

import re
from typing import Literal

from ....domain.datasets import Dataset
from ....nodes.recorded import RecordedAction
from .copies import FIGURE
from .trace import is_rendering

Need = Literal["to read", "to write", "to choose"]

_SIGN_IN = re.compile(r"\b(?:log|sign)(?:ged|ed)?[ -]?(?:in|on)\b|登录|登入", re.IGNORECASE)
_FOR_A_PERSON = re.compile(
    rf"{_SIGN_IN.pattern}|\b(?:code|otp|pin|password|captcha|verif\w+|scan)\b|验证|密码|口令|扫码",
    re.IGNORECASE,
)
_DISMISSES = re.compile(
    r"(?:accept|allow|reject|decline)(?: all)? cookies|(?:accept|reject) all|got it|dismiss"
    r"|no,? thanks|not now|我?知道了|接受(?:全部|所有).*|以后再说|不再提示",
    re.IGNORECASE,
)
_PROSE_BYTES = 60


def is_for_a_person(action: RecordedAction) -> bool:
    """A login or a code is asked for each time. Any other answer counts as part of the errand."""
    question = action.call.arguments.get("question", "")
    return action.traits.effect == "asks" and bool(_FOR_A_PERSON.search(question))


def is_written(action: RecordedAction) -> bool:
    """Say whether its arguments are text that the model composed."""
    if is_rendering(action):
        return "dataset" not in action.call.arguments
    return action.traits.needs_model == "to write" and action.call.arguments.get("origin") != "user"


def is_optional(action: RecordedAction) -> bool:
    """A notice that was closed, or a login, need not be there next time."""
    effect, target = action.traits.effect, action.target
    if effect == "presses" and target:
        dismisses = _DISMISSES.fullmatch(target.name) and not action.intent.risk
        return bool(dismisses or (action.walled and _SIGN_IN.fullmatch(target.name)))
    return effect == "waits" or (action.walled and effect in ("asks", "types"))


def need_of(
    action: RecordedAction, said: str, made: list[Dataset], private: list[str]
) -> Need | None:
    """`said` is the user's words, and `private` their answers with codes or passwords."""
    traits, arguments = action.traits, action.call.arguments
    typed = str(arguments.get("text", "")) if traits.effect == "types" else ""
    is_prose = len(typed.encode()) > _PROSE_BYTES and typed not in said and "{{" not in typed
    is_picked = typed and typed not in private and any(typed in each for each in private)
    if traits.needs_model == "to read":
        return "to read"
    if is_written(action) or is_prose or is_picked:
        return "to write"
    if traits.needs_model == "to write":
        return "to write" if any(c.origin == "model" for d in made for c in d.columns) else None
    if traits.effect == "queries" and not any(s.inputs for d in made for s in d.sources):
        figures = FIGURE.findall(arguments["sql"])
        return "to write" if any(figure not in said for figure in figures) else None
    return None
