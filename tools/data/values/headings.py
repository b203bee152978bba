"""The unit and the multiple that a column's header states."""

import re
from typing import NamedTuple

from .meanings import meaning_of
from .text import HAN, plain
from .units import LETTER_SCALES, SCALE, SCALES, is_currency, is_unit, join_unit, split_unit

_BRACKETED = re.compile(r"(.*?) ?[(\[](?:单位:|[Ii]n )? ?([^()\[\]]{1,40})[)\]]")
_TRAILING = re.compile(r"(.+?)(?:,? in |, ?|/(?=[万亿千百]))(.{1,40})")
_THOUSANDS = re.compile(r" ?'?\b(?:000'?s?|1,?000s)\b|(?<=[A-Z])'?000s?\b")
_CURRENCY_NAMES = {
    r"(?:U\.?S\.? )dollars?": "USD", r"dollars?": "$", r"euros?": "EUR",
    r"pounds sterling": "GBP", r"yuan|renminbi": "CNY", r"yen": "JPY", r"人民币(?=.*元)": "",
}  # fmt: skip
_WORDS_FIRST = ("in", "min", "day", "s", "t", "年", "second", "pp", "bp")


class Heading(NamedTuple):
    name: str
    """The header without a unit in brackets."""
    stated: str | None = None
    """The unit with its multiple, such as 亿元 or million USD."""
    scale: int = 1
    unit: str | None = None
    doubtful: str | None = None
    """A letter that could be a multiple or a unit, where the header's words do not tell."""


def read_measure(text: str) -> tuple[int, str] | None:
    """Read words that are only a unit, a multiple or both: "millions of euros", "£'000", "万人"."""
    for name, sign in _CURRENCY_NAMES.items():
        text = re.sub(rf"(?<![a-z])(?:{name})(?![a-z])", sign, text, flags=re.IGNORECASE)
    text = _THOUSANDS.sub(" thousand", text).replace(" of ", " ")
    text = re.sub(r",? in |, ", " ", text).strip()
    text = re.sub(r"(?i)(thousand|[mb]illion|trillion)s?", lambda m: m[1].lower(), text)
    if (match := re.fullmatch(r"(m|mm|MM|b) ?(.+)", text)) and is_currency(match[2]):
        return SCALES[LETTER_SCALES[match[1]]], match[2]
    scale, unit = split_unit(text)
    # After a multiple that is spelt out, any word is what is counted: million tonnes, 万股.
    counted = scale > 1 and re.fullmatch(r"[a-z]{7,} [a-z]+|[万亿].{1,3}", text)
    return (scale, unit) if is_unit(unit) or counted or (scale > 1 and not unit) else None


def read_heading(header: str) -> Heading:
    text = plain(header)
    if (match := _BRACKETED.fullmatch(text)) and (found := _heading(match[1] or header, match[2])):
        # Stored recipes name columns, so only a plain unit is ever cut from a name.
        scale = re.match(rf"(?:{SCALE})?", match[2])
        plainly = match[2].removeprefix(scale[0] if scale else "").strip()
        cut = (not plainly or is_unit(plainly)) and not re.search(r"(ion|and)s", match[2])
        return found if cut else found._replace(name=header)
    match = _TRAILING.fullmatch(text)
    if match and match[2] not in _WORDS_FIRST and (found := _heading(match[1], match[2])):
        return found._replace(name=header)
    words = [word for word in re.split(r"[ _,]", text) if word]
    for word in words[-1:] + words[:1] if len(words) > 1 else ():
        # Alone, these are more often words than units, as B is in "Plan B".
        label = word in _WORDS_FIRST or word in ("B", "T", "w", "b") or word.isdigit()
        rest = " ".join(other for other in words if other != word)
        if not label and (found := _heading(rest, word)) and (found.stated or found.unit):
            return found._replace(name=header)
    return Heading(header)


def _heading(name: str, stated: str) -> Heading | None:
    if stated in LETTER_SCALES or (len(stated) == 1 and stated.isascii() and stated in SCALES):
        return _lettered(name, stated)
    if not (measure := read_measure(stated)):
        return None
    scale, unit = measure
    as_written = HAN.match(stated) and split_unit(stated) == measure
    return Heading(name, stated if as_written else join_unit(scale, unit), scale, unit or None)


def _lettered(name: str, letter: str) -> Heading:
    """Under "Revenue", m is a million. Under "Height" it is a metre."""
    meaning = meaning_of(name)
    if (meaning == "amount" and letter not in ("t", "W")) or letter == "k":
        scale = SCALES[LETTER_SCALES.get(letter, letter)]
        return Heading(name, join_unit(scale, None), scale)
    units = {
        ("length", "m"): "m", ("length", "M"): "m", ("length", "MM"): "mm",
        ("duration", "m"): "min", ("mass", "T"): "t", ("warmth", "K"): "kelvin",
        ("specification", "w"): "W",
    }  # fmt: skip
    unit = units.get((meaning or "", letter)) or (letter if letter in ("mm", "t", "W") else None)
    if unit:
        return Heading(name, unit, 1, unit)
    unit = letter if is_unit(letter) else None
    return Heading(name, unit, 1, unit, doubtful=letter)
