"""These functions find where a value got into a step in a form that no blank can stand for."""

import re
from datetime import date
from urllib.parse import unquote, urlsplit

from ....domain.actions import Traits
from ....domain.procedures import BLANK, Step
from ....domain.recipes import RENDER, blanks_in, texts_in
from .days import holds_a_reckoned_date
from .parameters import is_number, mentions


def assumptions(
    step: Step, traits: Traits, entered: dict[str, str], said: str, today: date
) -> dict[str, str]:
    """`entered` has the parameters that this step or an earlier one in its tabs has used."""
    if step.do == RENDER or traits.effect in ("asks", "waits"):
        return {}
    given = [value for name, value in step.arguments.items() if name != "goal"]
    parts = [*given, *(element.name for element in step.find.values())]
    constants = [unquote(BLANK.sub(" ", text)) for text in texts_in(parts)]
    fixed, used = " ".join(constants), blanks_in(parts)
    steered = any("://" not in entered.get(name, "") for name in used)
    opaque = not steered and _is_opaque(step, traits, fixed, said)
    assumed = {
        name: value
        for name, value in entered.items()
        if (opaque and name not in used)
        or (len(value) > 1 and not is_number(value) and mentions(fixed, value))
    }
    if holds_a_reckoned_date([c for c in constants if c not in said], said, today):
        assumed["today"] = today.isoformat()
    return assumed


def _is_opaque(step: Step, traits: Traits, fixed: str, said: str) -> bool:
    """Say whether it holds an address or an id, which a parameter may have led the model to."""
    if url := str(step.arguments.get("url") or ""):
        bare = BLANK.sub("site", url)
        parts = urlsplit(bare if "://" in bare else f"//{bare}")
        return url not in said and bool(parts.path.strip("/") or parts.query or parts.fragment)
    is_on_the_spot = (
        step.find or traits.effect == "queries" or traits.aims_at in ("dialog", "focus")
    )
    return not is_on_the_spot and bool(re.search(r"\d{3}", fixed))
