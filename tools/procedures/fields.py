"""Learning where each field stands from the model's readings, and reading it on other pages."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from ...domain.errors import ActionError
from ...domain.pages import Page
from ...domain.procedures import FieldMap, Layout, Spot
from .formats import Row
from .lessons import Unsure
from .spots import anchors_of, is_named, look_alikes, merge, read, spots_of
from .text import has_words, is_same_value, places_of, skeleton

_MOST_SPOTS = 6
_MOST_LINES = 20
_MOST_LONE_DRAFTS = 4
_AGREEMENTS_PER_CONTRADICTION = 3


class Reading(NamedTuple):
    """What the model read for a field on one row's page."""

    row: Row
    page: Page
    value: str | None
    earlier: Sequence[Page] = ()
    """The same page, before it had finished filling itself in."""


@dataclass
class _Draft:
    spots: list[Spot]
    support: list[int]
    """The positions of the readings that it rests on."""


def read_field(name: str, known: FieldMap, page: Page, row: Row) -> str | None:
    """Return the field's text, or None if the page surely lacks it. Raises ActionError."""
    found = [(layout, value) for layout in known.layouts for value in _values(layout, page, row)]
    values = [value for _, value in found]
    if any(value in known.pending for value in values):
        raise ActionError(f"{name} has not been filled in yet.")
    if not all(is_same_value(value, values[0]) for value in values):
        different = [*dict.fromkeys(value and value[:80] for value in values)][:4]
        readings = json.dumps(different, ensure_ascii=False)
        raise Unsure(f"There is more than one reading of {name}: {readings}.")
    if sure := [value for layout, value in found if layout.trusted and value is not None]:
        return None if sure[0] in known.empty else sure[0]
    spots = [spot for layout in known.layouts for spot in layout.spots]
    odd = {text for spot in spots for text in read(spot, page, row, any_shape=True)}
    may_lack = known.lacking is not None and _lines(page) >= {*known.lacking}
    if not may_lack or odd - {*known.empty} or unfamiliar(known, page, row):
        error = ActionError if any(layout.trusted for layout in known.layouts) else Unsure
        raise error(f"{name} is not where it was on the pages seen so far.")
    return None


def unfamiliar(known: FieldMap, page: Page, row: Row) -> set[str]:
    """Return the labels of values that look like the field, and that the model has not seen."""
    return _look_alikes(known.layouts, page, row) - {*known.known}


def learn_field(readings: Sequence[Reading]) -> FieldMap:
    drafts: list[_Draft] = []
    for position, reading in enumerate(readings):
        spots = spots_of(reading.value or "", reading.page, reading.row)
        if spots and not any(_absorb(draft, spots, position, readings) for draft in drafts):
            drafts.append(_Draft(spots, [position]))
    spots = [spot for draft in drafts if len(draft.support) > 1 for spot in draft.spots]
    lacking = [reading for reading in readings if reading.value is None]
    values = {reading.value for reading in readings}
    empty = {
        text
        for reading, spot in product(lacking, spots)
        for text in read(spot, reading.page, reading.row, any_shape=True)
        if skeleton(text) == text and text not in values
    }
    pending = {
        text
        for reading, spot in product(readings, spots)
        for page in reading.earlier
        for text in read(spot, page, reading.row)
        if text not in values
    }
    lone = [draft for draft in drafts if len(draft.support) == 1][-_MOST_LONE_DRAFTS:]
    layouts = [_judge(d, readings, empty) for d in drafts if len(d.support) > 1 or d in lone]
    return FieldMap(
        layouts=layouts,
        lacking=_shared_lines(lacking) if len(lacking) > 1 else None,
        empty=sorted(empty),
        pending=sorted(pending - empty),
        known=sorted({label for r in readings for label in _look_alikes(layouts, r.page, r.row)}),
    )


def _absorb(draft: _Draft, spots: list[Spot], position: int, readings: Sequence[Reading]) -> bool:
    """Widen the draft to cover one more reading, if it then still finds each of its values."""
    support = [readings[n] for n in (*draft.support, position)]
    kept: list[Spot] = []
    for old, new in product(draft.spots, spots):
        if (spot := merge(old, new)) is None or spot in kept:
            continue
        # Words that stood before the value on two pages are its label. Others make another layout.
        relabelled = has_words(old.before) and spot.before != old.before and not is_named(spot)
        if not (relabelled and len(draft.support) > 1) and _finds_all(anchors_of(spot), support):
            kept.append(spot)
    if kept:
        draft.spots = kept[:_MOST_SPOTS]
        draft.support.append(position)
    return bool(kept)


def _finds_all(spot: Spot, readings: Sequence[Reading]) -> bool:
    found = ((read(spot, each.page, each.row), each.value) for each in readings)
    return all(len(texts) == 1 and is_same_value(texts[0], value) for texts, value in found)


def _judge(draft: _Draft, readings: Sequence[Reading], empty: set[str]) -> Layout:
    """Hold a draft against every page. Where it errs, look for what sets that page apart."""

    def errs_on(spot: Spot) -> list[int]:
        return [
            position
            for position, each in enumerate(readings)
            if position not in draft.support
            and any(
                not is_same_value(None if text in empty else text, each.value)
                for text in read(spot, each.page, each.row)
            )
        ]

    errors = [errs_on(spot) for spot in draft.spots]
    if sound := [spot for spot, wrong in zip(draft.spots, errors, strict=True) if not wrong]:
        return Layout(spots=sound, trusted=len(draft.support) > 1)
    wrong = sorted({position for each in errors for position in each})
    own = [_lines(readings[position].page) for position in draft.support]
    others = [_lines(readings[position].page) for position in wrong]
    seen = {line for lines in own for line in lines}
    labels = [_lines_at_value(readings[position]) - seen for position in wrong]
    unless = set.union(*labels) if all(labels) else set.intersection(*others) - seen
    needs = set[str]() if unless else set.intersection(*own) - set.union(*others)
    explained = all(labels) or (len(wrong) > 1 and bool(unless or needs))
    since = sum(position > wrong[-1] for position in draft.support)
    enough = 1 if explained else _AGREEMENTS_PER_CONTRADICTION * len(wrong)
    return Layout(
        spots=draft.spots,
        needs=sorted(needs)[:_MOST_LINES],
        unless=sorted(unless)[:_MOST_LINES],
        trusted=len(draft.support) > 1 and since >= enough,
    )


def _values(layout: Layout, page: Page, row: Row) -> list[str | None]:
    """Return what the layout's spots find. None stands for one that alone finds nothing."""
    if layout.needs or layout.unless:
        lines = _lines(page)
        if lines & {*layout.unless} or not lines >= {*layout.needs}:
            return []
    found = [read(spot, page, row) for spot in layout.spots]
    values: list[str | None] = [value for each in found for value in each]
    return values + [None] * (layout.trusted and bool(values) and not all(found))


def _look_alikes(layouts: Sequence[Layout], page: Page, row: Row) -> set[str]:
    spots = (layout.spots[0] for layout in layouts if layout.trusted)
    return {label for spot in spots for label in look_alikes(spot, page, row)}


def _lines(page: Page) -> set[str]:
    return {line[:80] for line in skeleton(page.text).split("\n")}


def _shared_lines(readings: Sequence[Reading]) -> list[str]:
    return sorted(filter(has_words, set.intersection(*(_lines(each.page) for each in readings))))


def _lines_at_value(reading: Reading) -> set[str]:
    """Return the line that holds the value, and the one above it."""
    text, lines = reading.page.text, set[str]()
    for start, _ in places_of(reading.value or "", text):
        *_, above, opening = ["", *text[:start].split("\n")]
        own = opening + text[start:].partition("\n")[0]
        lines |= {skeleton(line)[:80] for line in (own if opening else above,) if has_words(line)}
    return lines
