"""Deciding what a whole column holds. One cell alone rarely tells."""

import re
from collections.abc import Collection
from decimal import Decimal

from ....domain.datasets import Column
from ....domain.language import Language
from ....domain.threads import stoppable
from ..notes import examples, say
from .cells import CODE, WARMTH, Ambiguous, Cells, Locale, Typed, add_note
from .date_columns import dated_numbers, dates
from .headings import Heading, read_heading
from .letters import with_letters_read
from .quantities import REMARK, Mark, Pair, Quantity, as_number, read_pair
from .text import plain
from .units import SCALES, convert, is_currency, is_unit, join_unit

_ENDS = re.compile(r"hi|lo|max|min|day|night|[高低白夜晚昼]", re.IGNORECASE)


def type_column(cells: Cells, locale: Locale) -> list[Typed]:
    """Return the typed columns that these cells make, or none for text. Raises Ambiguous."""
    if cells.numeric:
        if cells.doubtful and cells.doubtful.kept_as == "text":
            raise Ambiguous(say(locale.language, "letter", cells.doubtful.letter))
        heading = read_heading(cells.header)
        typed = dated_numbers(cells, locale) or _numbers(cells, heading, cells.quantities, locale)
    elif CODE.search(cells.header):
        return []
    else:
        typed = dates(cells, locale) or _pairs(cells, locale)
    strays = [] if typed else cells.strays(cells.quantities)
    if 0 < len(strays) <= len(cells.quantities):
        raise Ambiguous(say(locale.language, "mixed", examples(strays)))
    return typed


def _numbers(
    cells: Cells, heading: Heading, found: dict[int, Quantity], locale: Locale
) -> list[Typed]:
    mark, doubt = _mark(found.values(), locale)
    # A bare currency sign changes nothing: under "in millions", $120 is 120 million.
    signs = {q.unit for q in found.values() if q.unit}
    signed = heading.scale > 1 and len(signs) == 1 and all(map(is_currency, signs))
    own_scale = any(q.scale for q in found.values()) or bool(signs and not signed)
    stated = heading.stated
    if signed and not heading.unit:
        stated = join_unit(heading.scale, next(iter(signs)))
    by_unit: dict[str | None, dict[int, Decimal]] = {}
    for row, q in stoppable(found.items()):
        scale = heading.scale if own_scale and not q.scale and q.unit != "%" else 1
        unit = (q.unit or heading.unit) if own_scale else stated
        by_unit.setdefault(unit, {})[row] = q.value(mark) * scale
    groups, converted = _merge_units(by_unit, locale)
    typed = []
    for unit, values in groups.items():
        name = heading.name if len(groups) == 1 else f"{heading.name} {unit}"
        column = Column(name=name, type="number", unit=unit, note=doubt)
        if letter := heading.doubtful or (cells.doubtful and cells.doubtful.letter):
            add_note(column, say(locale.language, "unscaled", letter))
        if unit in converted:
            add_note(column, say(locale.language, "converted", unit, ", ".join(converted[unit])))
        if rough := [
            found[r].digits + (found[r].scale or "") for r in values if found[r].approximate
        ]:
            add_note(column, say(locale.language, "approximate", examples(rough)))
        typed.append(cells.typed(column, {row: as_number(value) for row, value in values.items()}))
    return typed


def _mark(found: Collection[Quantity], locale: Locale) -> tuple[Mark, str | None]:
    """The column's decimal separator, and a note if that is only the likelier one."""
    possible = [mark for mark in (".", ",") if all(mark in q.readings for q in found)]
    if len(possible) == 1:
        return ("." if possible == ["."] else ","), None
    open_to_both = [q for q in found if len(set(q.readings.values())) > 1]
    if possible and not open_to_both:
        return ".", None
    if possible and len(locale.marks) == 1:
        return next(iter(locale.marks)), None
    example = examples((q.digits for q in open_to_both or found if not q.digits.isdigit()), 2)
    dotted = any("." in q.digits for q in open_to_both)
    if not possible or locale.marks or (dotted and any(q.unit == "€" for q in found)):
        raise Ambiguous(say(locale.language, "separator", example))
    return ".", say(locale.language, "point", example) if dotted else None


def _merge_units(
    by_unit: dict[str | None, dict[int, Decimal]], locale: Locale
) -> tuple[dict[str | None, dict[int, Decimal]], dict[str | None, list[str]]]:
    """Values under the commonest unit of each kind, and the units converted to each."""
    units = sorted(filter(None, by_unit), key=lambda unit: -len(by_unit[unit]))
    if not units:
        return by_unit, {}
    groups: dict[str | None, dict[int, Decimal]] = {}
    converted: dict[str | None, list[str]] = {}
    for unit in units:
        target = next((t for t in groups if t and convert(Decimal(1), unit, t) is not None), unit)
        values = {row: convert(v, unit, target) or Decimal(0) for row, v in by_unit[unit].items()}
        groups.setdefault(target, {}).update(values)
        if convert(Decimal(1), unit, target) != 1:
            converted.setdefault(target, []).append(unit)
    unitless = by_unit.get(None, {})
    unclear = len(groups) > 1 or converted or units == ["%"]
    if len(groups) > 3 or (unclear and any(unitless.values())):
        raise Ambiguous(say(locale.language, "units", ", ".join(unit or "?" for unit in by_unit)))
    groups[units[0]].update(unitless)
    return groups, converted


def _pairs(cells: Cells, locale: Locale) -> list[Typed]:
    read = {text: read_pair(text) for text in stoppable(set(cells.texts.values()))}
    pairs = {row: pair for row, text in cells.texts.items() if (pair := read[text])}
    joints = {"~" if pair.joint == "-" else pair.joint for pair in pairs.values()}
    singles = {row: q for row, q in cells.quantities.items() if row not in pairs}
    if len(joints) != 1 or len(singles) > len(pairs) or not cells.mostly(pairs | singles):
        return []
    heading, joint = read_heading(cells.header), joints.pop()
    if not all(_is_measure(pair, heading) for pair in pairs.values()):
        return []
    first = {row: pair.first for row, pair in pairs.items()}
    second = {row: pair.second for row, pair in pairs.items()}
    placed: list[dict[int, Quantity]] = [{}, {}]
    if joint == "~":  # a lone value is both ends of a range
        first, second = first | singles, second | singles
    elif joint == "(":
        first |= singles
    else:
        placed = [_beyond(singles, first, second), _beyond(singles, second, first)]
    headings = _halves(cells.header, joint, pairs.values(), locale.language)
    typed = []
    for heading, half, lone in zip(headings, (first, second), placed, strict=True):
        found, doubt = with_letters_read(cells.header, half | lone)
        if doubt and doubt.kept_as == "text":
            raise Ambiguous(say(locale.language, "letter", doubt.letter))
        typed += _numbers(
            cells,
            heading._replace(doubtful=doubt.letter if doubt else heading.doubtful),
            found,
            locale,
        )
        if lone:
            texts = examples(cells.texts[row] for row in lone)
            add_note(typed[-1].column, say(locale.language, "lone", texts))
    if remarks := [match[0] for text in cells.texts.values() if (match := REMARK.search(text))]:
        add_note(typed[0].column, say(locale.language, "remark", examples(remarks)))
    return typed


def _beyond(
    singles: dict[int, Quantity], own: dict[int, Quantity], other: dict[int, Quantity]
) -> dict[int, Quantity]:
    """Find the lone values that only this half could hold, as when a forecast drops today's high.

    They lie outside the other half's range, and nearer to this one's. The rest stay strays.
    """
    if len(own) < 3:
        return {}
    near, far = (sorted(map(_rough, half.values())) for half in (own, other))

    def distance(value: Quantity, span: list[Decimal]) -> Decimal:
        return max(span[0] - _rough(value), _rough(value) - span[-1], Decimal(0))

    return {row: q for row, q in singles.items() if distance(q, far) > 2 * distance(q, near)}


def _is_measure(pair: Pair, heading: Heading) -> bool:
    """Unlike a score, a span of years, a telephone number or "1 (12A)"."""
    halves = (pair.first, pair.second)
    if any(q.is_identifier or (q.unit and not is_unit(q.unit)) for q in halves):
        return False
    if pair.joint != "-":
        return not all(re.fullmatch(r"(19|20)\d\d", q.digits) and not q.unit for q in halves)
    marked = pair.second.unit or pair.second.scale or heading.stated or WARMTH.search(heading.name)
    return bool(marked) and pair.second.unit != "年"


def _halves(header: str, joint: str, pairs: Collection[Pair], language: Language) -> list[Heading]:
    heading = read_heading(header)
    if joint == "(":
        outer = read_heading(heading.name) if heading.stated else heading
        if heading.stated and outer.stated:  # High °C (°F)
            stem = outer.name.removesuffix(outer.stated).strip()
            return [outer, heading._replace(name=f"{stem} {heading.stated}")]
        return [Heading(header), Heading(f"{header} (2)")]
    names = [name.strip() for name in plain(heading.name).split("/")]
    warm = WARMTH.search(header) or any("°" in (pair.first.unit or "") for pair in pairs)
    # Under "Jan/Feb (°C)", 23/16 is still a high and a low.
    if len(names) != 2 or not all(map(_ENDS.search, names) if warm else names):
        gaps = [_rough(pair.second) - _rough(pair.first) for pair in pairs]
        names = [f"{heading.name} 1", f"{heading.name} 2"]
        if (joint == "~" or warm) and (min(gaps) >= 0 or max(gaps) <= 0):
            ends = ("low", "high") if min(gaps) >= 0 else ("high", "low")
            names = [say(language, end, heading.name) for end in ends]
    return [heading._replace(name=name) for name in names]


def _rough(quantity: Quantity) -> Decimal:
    return next(iter(quantity.readings.values())) * SCALES.get(quantity.scale or "", 1)
