"""A unit that is stated once for a whole table: "In millions, except per share", "单位：万元"."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from ....domain.datasets import Value
from ....domain.language import Language
from ..notes import say
from .cells import Typed, add_note
from .headings import read_measure
from .meanings import meaning_of
from .quantities import as_number, read_quantity
from .text import bare, plain
from .units import convert, is_currency, join_unit

_CLAUSE = re.compile(r"[^()\[\];；。\n]+")
_LEAD = re.compile(r"单位(?:均?为|:| )|\bunits?:|\bin(?= )", re.IGNORECASE)
_EXCEPT = re.compile(r"\bexcept\b(.*)|除(.*)外", re.IGNORECASE)
_NEVER_SCALED = re.compile(
    r"\b(per|eps|rank|no|id|year|rate|ratio|margin|growth|percent|notes?|employees|headcount|age)\b"
    r"|[%#]|每|人均|单价|序号|排名|名次|编号|年[份度龄]|率|[占同环]比|比[重例]|增[速幅]|附注|行次",
    re.IGNORECASE,
)
_COUNTED = re.compile(r"\b(count|qty|quantity|number|units|stores)\b|[人户家个次笔店]数|数量", re.I)
_PER_SHARE = re.compile(r"\bper\b.*\bshare|\beps\b|每股", re.IGNORECASE)
_KINDS_OF_SHARE = re.compile(r"(basic|diluted)( and diluted)?:?", re.IGNORECASE)


class Caption(NamedTuple):
    scale: int
    unit: str
    text: str
    """The words that state it."""
    excepted: str
    """What those words exclude."""


def read_caption(text: str) -> Caption | None:
    """Find the one unit that a title or a remark states. Two different ones settle nothing."""
    found: dict[tuple[int, str], Caption] = {}
    for clause in _CLAUSE.findall("\n".join(map(plain, text[:2000].splitlines()))):
        but = _EXCEPT.search(clause)
        stating = _EXCEPT.sub("", clause).strip(" ,.")
        if measure := _measure_in(stating):
            found.setdefault(measure, Caption(*measure, clause.strip(), but[0] if but else ""))
    scaled = [caption for caption in found.values() if caption.scale > 1] or list(found.values())
    return scaled[0] if len(scaled) == 1 else None


def _measure_in(clause: str) -> tuple[int, str] | None:
    if len(clause) > 1 and (whole := read_measure(clause)) and whole[0] > 1:
        return whole
    for lead in _LEAD.finditer(clause):
        words = clause[lead.end() :].replace(",", " ").split()[:5]
        for count in range(len(words), 0, -1):
            stated = " ".join(words[:count])
            measure = None if re.fullmatch(r"[A-Za-z]", stated) else read_measure(stated)
            english = lead[0].lower() == "in"
            if measure and (not english or measure[0] > 1 or is_currency(measure[1])):
                scale, unit = measure
                before = read_measure((clause[: lead.start()].split() or ["?"])[-1].strip(","))
                if english and unit.isalpha() and unit.islower() and words[1:2] != ["of"]:
                    unit = ""  # "in millions unless stated" counts nothing called "unless".
                return scale, unit or (before[1] if before and is_currency(before[1]) else "")
    return None


def apply_caption(
    caption: Caption, typed: Typed, texts: Sequence[str], labels: Sequence[str], language: Language
) -> None:
    """Give the caption's unit to a column of amounts that has no multiple of its own."""
    column = typed.column
    if column.type != "number" or not _is_covered(caption, typed, texts):
        return
    unit = column.unit or caption.unit
    exempt = _exempt_rows(caption, labels) if caption.scale > 1 else set()
    if exempt:  # One unit must hold for the whole column.
        column.unit = unit or None
        typed.values[:] = [
            value if row in exempt else _times(value, caption.scale)
            for row, value in enumerate(typed.values)
        ]
        add_note(column, say(language, "multiplied", caption.text, len(exempt)))
    else:
        column.unit = join_unit(caption.scale, unit)
        if caption.excepted:
            add_note(column, say(language, "stated", caption.text))


def apply_unit(stated: str, typed: Typed, texts: Sequence[str]) -> None:
    """Give a column the unit that was stated for it, unless its cells say otherwise."""
    scale, unit = (read_measure(stated) or read_caption(stated) or (1, stated))[:2]
    own = typed.column.unit
    if typed.column.type != "number" or (own and not is_currency(own)):
        return
    typed.column.unit = join_unit(1 if _has_scale(texts) else scale, own or unit)


def _has_scale(texts: Sequence[str]) -> bool:
    return any((q := read_quantity(bare(text))) and q.scale for text in texts[:200])


def _is_covered(caption: Caption, typed: Typed, texts: Sequence[str]) -> bool:
    name, own = typed.column.name, typed.column.unit
    values = [value for value in typed.values[:200] if value is not None]
    if own and not is_currency(own):
        return False
    if own and caption.unit and convert(Decimal(1), own, caption.unit) != 1 and own != "$":
        return False
    if _NEVER_SCALED.search(re.sub(r"(?i)(fiscal |financial )?year (?=end|to |\d)", "", name)):
        return False
    other = _COUNTED.search(name) or meaning_of(name) not in (None, "amount")
    if (other and is_currency(caption.unit)) or name.lower() in caption.excepted.lower():
        return False
    numbering = len(values) > 2 and values == list(range(1, len(values) + 1))
    return not numbering and not _has_scale(texts)


def _exempt_rows(caption: Caption, labels: Sequence[str]) -> set[int]:
    """Find the rows of a statement that the multiple is not for, such as earnings per share."""
    exempt: set[int] = set()
    for row, label in enumerate(labels):
        shares = re.search(r"(?i)\bshares\b", label)
        under = row - 1 in exempt and _KINDS_OF_SHARE.fullmatch(label.strip())
        named = len(label) > 3 and label.lower() in caption.excepted.lower()
        if under or named or (_PER_SHARE.search(label) and not shares):
            exempt.add(row)
    return exempt


def _times(value: Value, scale: int) -> Value:
    return value if value is None else as_number(Decimal(str(value)) * scale)
