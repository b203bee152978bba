"""These functions explain an action's values by the only row of a dataset."""

import re
from typing import Any

from ....domain.procedures import BLANK
from ....nodes.recorded import RecordedAction
from ....tools.procedures.blanks import names_in
from ....tools.procedures.formats import Cell, Row
from ....tools.procedures.templates import templates_for
from ....tools.procedures.text import contains, tokens
from .copies import entered_texts

_LONGEST_TEXT = 2000


def bound_arguments(action: RecordedAction, record: Row, said: str) -> dict[str, str] | None:
    """Return a template for each argument that holds data, or None if one has no sure reading."""
    cells = {name: cell for name, cell in record.items() if not re.search(r"[{}|]", name)}
    named = (text for t in action.intent.targets.values() for text in (t.name, t.context))
    if {cell.text for cell in record.values() if not contains(said, cell.text)} - {""} & {*named}:
        return None
    templates: dict[str, str] = {}
    entered = entered_texts(action)
    for name, value in action.call.arguments.items():
        if name in action.intent.targets or not _may_hold_data(name, value, entered):
            continue
        if isinstance(value, str) and (found := _template(value, cells, said, name == "url")):
            templates[name] = found
        elif not (isinstance(value, str | int | float) and contains(said, str(value))):
            return None
    return templates or None


def _may_hold_data(name: str, value: Any, entered: list[str]) -> bool:
    return name in ("url", "query") or str(value) in entered or isinstance(value, dict | list)


def _template(text: str, cells: dict[str, Cell], said: str, is_address: bool) -> str | None:
    """Return the one reading that leaves no word unexplained. 5 and 05 count as one reading."""
    found = templates_for([(cells, text)], is_address=is_address) * (len(text) <= _LONGEST_TEXT)
    whole = [t for t in found if names_in(t) and _is_explained(t, said, is_address)]
    # A text that is a cell as it stands was not pieced together from other cells.
    whole = [template for template in whole if BLANK.fullmatch(template)] or whole
    readings = {re.sub(r"\|(?:(d|m)\1?|number)\}", r"|\1}", t).replace("|}", "}") for t in whole}
    return max(whole, key=len) if len(readings) == 1 else None


def _is_explained(template: str, said: str, is_address: bool) -> bool:
    rest = BLANK.sub(" ", template)
    if is_address:  # The fixed words of a path are the site's own, but a number may be a cell.
        return not re.search(r"\d", re.sub(r"^\w+://[^/]*", "", rest))
    words = (token.strip("0") for token in tokens(rest) if token.isalnum())
    return all(word in "T年月日" or contains(said, word) for word in words)
