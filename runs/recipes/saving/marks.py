"""A step's marks: whether it is optional, and whether it was the model's words or judgement."""

import re
from collections.abc import Iterator
from typing import Literal

from ....domain.datasets import Dataset
from ....domain.recipes import texts_in
from ..blanks import CODE
from ..deeds import PASSIVE, RENDER, Deed

Need = Literal["to read", "to write", "to choose"]

_SIGN_IN = re.compile(r"\b(?:log|sign)(?:ged|ed)?[ -]?(?:in|on)\b|登录|登入", re.IGNORECASE)
_FOR_A_PERSON = re.compile(
    rf"{_SIGN_IN.pattern}|\b(?:code|otp|pin|password|captcha|verif\w+|scan)\b|验证|密码|口令|扫码",
    re.IGNORECASE,
)
_READERS = ("extract_content", "add_judged_column")
_WRITERS = ("write_document", "create_file", "replace_in_file", "insert_in_file", "record_data")
_FIGURE = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?![\w.])", re.ASCII)
_QUOTED = re.compile(r"'((?:[^']|'')*)'")
_DISMISSES = re.compile(
    r"(?:accept|allow|reject|decline)(?: all)? cookies|(?:accept|reject) all|got it|dismiss"
    r"|no,? thanks|not now|我?知道了|接受(?:全部|所有).*|以后再说|不再提示",
    re.IGNORECASE,
)
_PROSE_BYTES, _CATEGORY_BYTES = 60, 15


def is_for_a_person(deed: Deed) -> bool:
    """A login or a code is asked for each time. Any other answer counts as part of the errand."""
    question = deed.call.arguments.get("question", "")
    return deed.call.name == "ask_human" and bool(_FOR_A_PERSON.search(question))


def is_written(deed: Deed) -> bool:
    name, arguments = deed.call.name, deed.call.arguments
    if name == RENDER:
        return "dataset" not in arguments
    return name in _WRITERS and arguments.get("origin") != "user"


def is_optional(deed: Deed, *, walled: bool) -> bool:
    """A notice that was closed, or a login, need not be there next time."""
    target = deed.intent.targets.get("index")
    if deed.call.name == "click_element" and target:
        dismisses = _DISMISSES.fullmatch(target.name) and not deed.intent.risk
        return bool(dismisses or (walled and _SIGN_IN.fullmatch(target.name)))
    return deed.call.name in PASSIVE or (walled and deed.call.name in ("ask_human", "input_text"))


def need_of(
    deed: Deed, said: str, seen: list[Dataset], made: list[Dataset], private: list[str]
) -> Need | None:
    """`said` is the user's words, and `private` their answers with codes or passwords.

    `seen` are the datasets that there were before the deed.
    """
    typed = str(deed.call.arguments.get("text", "")) if deed.call.name == "input_text" else ""
    is_prose = len(typed.encode()) > _PROSE_BYTES and typed not in said and "{{" not in typed
    is_picked = typed and typed not in private and any(typed in each for each in private)
    if deed.call.name in _READERS:
        return "to read"
    if is_written(deed) or is_prose or is_picked:
        return "to write"
    if deed.call.name == "record_data":
        return "to write" if any(c.origin == "model" for d in made for c in d.columns) else None
    if deed.call.name == "query" and not any(s.inputs for d in made for s in d.sources):
        figures = _FIGURE.findall(deed.call.arguments["sql"])
        return "to write" if any(figure not in said for figure in figures) else None
    return "to choose" if _copies_data(deed, said.casefold(), seen) else None


def _copies_data(deed: Deed, said: str, seen: list[Dataset]) -> bool:
    """Whether it holds a value that the model took from rows which will differ next time."""
    if deed.call.name in (RENDER, "collect", "ask_human"):
        return False
    taken = {
        value
        for value in _literals(deed, said)
        if not isinstance(value, str) or (len(value) > 1 and value.casefold() not in said)
    }
    return bool(taken) and any(not taken.isdisjoint(row) for d in seen for row in d.rows)


def _literals(deed: Deed, said: str) -> Iterator[str | float]:
    for name, value in deed.call.arguments.items():
        if name == "sql" or name in CODE:
            # Round numbers are thresholds and short words are categories, wherever else they occur.
            figures = _FIGURE.findall(value)
            yield from (
                float(f)
                for f in figures
                if len(f.replace(".", "").strip("0")) >= 3 and f not in said
            )
            texts = (text.replace("''", "'") for text in _QUOTED.findall(value))
            yield from (text for text in texts if len(text.encode()) > _CATEGORY_BYTES)
        elif name not in ("file", "name", "dataset", "direction", "keys"):
            yield from texts_in(value)
    for target in deed.intent.targets.values():
        yield target.name
        if target.in_row:
            yield target.context
