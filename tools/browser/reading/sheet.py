"""Collected text on its way to being a dataset, and the clean-up that every list needs."""

import re
from collections import Counter
from dataclasses import dataclass, field

from ....domain.datasets import ColumnType, Receipt
from ....domain.language import Language
from ...data.values.quantities import Mark
from .pieces import PRIVATE_USE
from .wording import left_out

_ADVERT = re.compile(
    r"[\[【(（]?(广告|廣告|推广|商业推广|赞助|ads?|advert(isement)?|sponsored|promoted)[\]】)）]?",
    re.IGNORECASE,
)
_RANK = re.compile(r"(?:#|no\.?\s*|top\s*|第)?(\d{1,5})[.、名]?", re.IGNORECASE)
_UNREADABLE = re.compile(f"[{PRIVATE_USE}]")


@dataclass
class Sheet:
    headers: list[str]
    rows: list[list[Receipt]]
    types: dict[int, ColumnType]
    notes: list[str] = field(default_factory=list)
    footer: list[str] = field(default_factory=list)
    """What the table says beside its rows."""
    whole: bool = True
    """False if cells are known to be missing; a note says where."""
    marks: tuple[Mark, ...] = ()
    """The decimal separator, where the source's format fixes it."""


def receipt(source: int, text: str, scrambled: bool) -> Receipt:
    """Scrambled digits are blanked: what the page holds is not what it shows."""
    return (
        Receipt(source, _UNREADABLE.sub("□", text), False) if scrambled else Receipt(source, text)
    )


def labelled_adverts(rows: list[list[str]]) -> set[int]:
    """Rows with a badge that says "advert", as opposed to a column in which that is a value."""
    found: set[int] = set()
    for column in zip(*rows, strict=True):
        marked = {at for at, text in enumerate(column) if _ADVERT.fullmatch(text)}
        others = [text for at, text in enumerate(column) if text and at not in marked]
        if len(others) < 0.8 * (len(rows) - len(marked)):
            found |= marked
    return found


def is_advert_label(text: str) -> bool:
    return bool(_ADVERT.fullmatch(text))


def ranks(texts: list[str]) -> list[int | None] | None:
    """Each text as a rank, if together they count up from 1; ties and a few gaps are allowed."""
    values = [int(m[1]) or None if (m := _RANK.fullmatch(text)) else None for text in texts]
    found = Counter(value for value in values if value)
    if len(found) < max(3, 0.7 * len(texts)) or found[1] == 0:
        return None
    return values if len(found) >= 0.8 * max(found) else None


def without(
    dropped: set[int], order: list[int], texts: list[list[str]], language: Language, phrase: str
) -> tuple[list[int], list[str]]:
    """`order` without the dropped rows, and a note that names them by their longest text."""
    names = [max(texts[at], key=len, default="") for at in order if at in dropped]
    return [at for at in order if at not in dropped], left_out(language, phrase, names)
