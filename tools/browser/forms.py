"""What pressing a control sends, as far as the page shows beforehand."""

import re
from urllib.parse import urljoin, urlsplit

from ...domain.actions import REGIONS, Sends
from ...domain.writes import digest
from .risk import AGREES, DECLINES, PAGING, SEARCH, SIGN_IN, Facts, is_plain_link

_SAVES = re.compile(r"\W*((save|add|create|update)\b|保\s?存|添加|新增|创建|更新)", re.IGNORECASE)
_VARYING = re.compile(r"[^/?&=#\s]*\d[^/?&=#\s]*")


def sends_of(pressed: Facts) -> Sends:
    """Judge a click on a control, or Enter in a field."""
    if pressed.role in ("tab", "summary", *REGIONS) or is_plain_link(pressed):
        return "nothing"
    button, submits = _button(pressed), pressed.submits or pressed.is_field
    if _is_query(pressed, button):
        return "query"
    if DECLINES.match(button):
        return "unknown"
    if submits and pressed.method.lower() == "post":
        return "data"
    if submits and (pressed.method or pressed.action):
        # A form that goes by GET should only read, but some do more.
        acts = _SAVES.match(button) or (AGREES.match(button) and not pressed.form)
        return "data" if acts else "unknown"
    # What is left is sent by a script, if at all.
    saves = pressed.role in ("button", "link") and (AGREES.match(button) or _SAVES.match(button))
    return "data" if pressed.form and (submits or saves) else "unknown"


def form_of(pressed: Facts) -> str:
    """Name a form by its address, fields and button, whichever record it holds."""
    page = urlsplit(pressed.url)._replace(query="").geturl()
    to = urlsplit(urljoin(page, pressed.action))
    rest = _VARYING.sub("*", to._replace(scheme="", netloc="").geturl())
    shape = digest([pressed.origin, re.sub(r"\d+", "", pressed.field_hints), _button(pressed)])
    return f"{to.scheme}://{to.netloc}{rest} {shape}"


def _button(pressed: Facts) -> str:
    return pressed.default_button if pressed.is_field else pressed.name


def _is_query(pressed: Facts, button: str) -> bool:
    """Whether it searches, filters, turns a page or logs in."""
    if pressed.searches or pressed.role == "search" or SIGN_IN.search(button):
        return True
    if _SAVES.match(button):
        return False
    if SEARCH.search(button) or (pressed.is_field and SEARCH.search(pressed.name)):
        return True
    address = urlsplit(urljoin(pressed.url, pressed.action)).path
    about = f"{pressed.context} {address.rstrip('/').rpartition('/')[2]}"
    if re.search(r"\bpassword\b", pressed.field_hints):
        return bool(SIGN_IN.search(about)) or (
            "current-password" in pressed.field_hints and "new-password" not in pressed.field_hints
        )
    if SEARCH.search(about):
        return True
    # "Next" in a form that is filled in is a wizard's step.
    return bool(button and PAGING.match(button)) and not (pressed.submits and pressed.form)
