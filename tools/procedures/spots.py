"""A spot says where a value stands: by its label, heading and surrounding words, never its number.

One page gives a spot that holds everything about the place. Two pages leave what they share.
"""

from collections.abc import Iterator

from ...domain.pages import ADDRESS, TITLE, Box, Page
from ...domain.procedures import Spot
from .formats import Row
from .text import common_end, common_start, has_words, is_same_value, places_of, skeleton
from .text import with_blanks as blanked

EDGE = "\n"
ANY_NUMBER = "*#*"
_CONTEXT = 60
_MOST_PLACES = 12
_MOST_ANCESTORS = 4
_LANDMARKS = {"main", "aside", "nav", "header", "footer", "dialog", "article", "table", "dl"}
_STRUCK = "~struck"
_CAPTION = "caption follows"


def spots_of(value: str, page: Page, row: Row) -> list[Spot]:
    """Return a spot for each place at which the value stands, whole elements first."""
    found: list[tuple[int, Spot]] = []
    for _, (start, end) in zip(range(200), places_of(value, page.text), strict=False):
        holders = [n for n, box in enumerate(page.boxes) if box.start <= start and end <= box.end]
        if not holders:
            continue
        inner = page.boxes[holders[-1]]
        alike = [n for n in holders if page.boxes[n][:2] == inner[:2]]
        labelled = [n for n in alike if page.boxes[n].label]
        # Where an element and its only child hold the value, either may be the one that is meant.
        for number in dict.fromkeys([alike[0], *labelled, alike[-1]]):
            spare = inner.end - inner.start - (end - start)
            found.append((spare, _describe(page, number, row, start, end)))
            if spare and is_same_value(value, page.text_of(inner)):
                found.append((0, _describe(page, number, row, inner.start, inner.end)))
    spots = [spot for _, spot in sorted(found, key=lambda each: each[0])]
    return ([s for s in spots if s.tag not in (ADDRESS, TITLE)] or spots)[:_MOST_PLACES]


def merge(one: Spot, other: Spot) -> Spot | None:
    """Return what two spots have in common, unless they cannot be the same place."""
    if (one.tag, one.label, _STRUCK in one.marks) != (
        other.tag,
        other.label,
        _STRUCK in other.marks,
    ):
        return None
    lead, tail = common_end(one.lead, other.lead), common_start(one.tail, other.tail)
    shape = one.shape
    if shape != other.shape:
        shape = ANY_NUMBER if "#" in one.shape and "#" in other.shape else ""
    # A mere space says where a number ends, but not where words do.
    exact = shape not in ("", ANY_NUMBER)
    if not all(side.strip(" ") or (side and exact) for side in (lead, tail)):
        return None
    before, after = common_end(one.before, other.before), common_start(one.after, other.after)
    return Spot(
        tag=one.tag,
        label=one.label,
        marks=[mark for mark in one.marks if mark in other.marks],
        before=before if before.strip() else "",
        after=after if after.strip() else "",
        lead=lead,
        tail=tail,
        shape=shape,
    )


def anchors_of(spot: Spot) -> Spot:
    """Return the spot without what only says which neighbour comes next, and so its position."""
    shape = spot.shape if spot.shape.strip("#*") else ""
    after = spot.after if _CAPTION in spot.marks else ""
    return spot.model_copy(update={"after": after, "shape": shape})


def is_named(spot: Spot) -> bool:
    """Say whether the markup, or words inside its element, say what the value is."""
    return bool(spot.label) or has_words(spot.lead)


def read(spot: Spot, page: Page, row: Row, *, any_shape: bool = False) -> list[str]:
    """Return the different values that stand at places like the spot."""
    values: list[str] = []
    for number, box in enumerate(page.boxes):
        if box.tag != spot.tag or (box.label and blanked(box.label, row)) != spot.label:
            continue
        value = _cut(page.text_of(box), spot)
        if (
            value
            and (any_shape or _has_shape(value, spot.shape))
            and _fits(spot, page, number, row)
        ):
            values.append(value)
    return list(dict.fromkeys(values))


def look_alikes(spot: Spot, page: Page, row: Row) -> Iterator[str]:
    """Yield the labels of other values that are shown as the spot's value is."""
    unit = spot.shape if spot.shape.strip("#*") else None
    by_label = spot.label or (has_words(spot.before) and not is_named(spot))
    own = {mark for mark in spot.marks if mark[0] in ".@"}
    inner = {box.parent for box in page.boxes}
    for number, box in enumerate(page.boxes):
        if by_label and box.tag == spot.tag and own <= {*box.classes.split()}:
            if label := box.label if spot.label else _before(page, box) * bool(own):
                yield skeleton(blanked(label.strip(), row))
        elif unit and number not in inner and box.end - box.start < 2 * _CONTEXT:
            words, found, _ = skeleton(page.text_of(box)).partition(unit)
            if found:
                label = words.strip() or box.label or _before(page, box).strip()
                yield skeleton(blanked(label, row))


def _describe(page: Page, number: int, row: Row, start: int, end: int) -> Spot:
    box, value = page.boxes[number], page.text[start:end]
    lead, tail = EDGE + page.text[box.start : start], page.text[end : box.end] + EDGE
    return Spot(
        tag=box.tag,
        label=blanked(box.label, row),
        marks=list(_marks(page, number, row)),
        before="" if box.label else blanked(_before(page, box), row),
        after="" if box.label else blanked(_after(page, box), row),
        lead=lead[lead.rfind(EDGE) :][-_CONTEXT:] if lead[-1] != EDGE else lead[-_CONTEXT:],
        tail=tail[: tail.find(EDGE) + 1][:_CONTEXT] if tail[0] != EDGE else tail[:_CONTEXT],
        shape=skeleton(value)[:_CONTEXT] if skeleton(value) != value else "",
    )


def _before(page: Page, box: Box) -> str:
    """Return the rest of the element's line, or else the line above."""
    top = max((each.end for each in page.boxes[:2] if each.tag in (ADDRESS, TITLE)), default=0)
    text = page.text[max(box.start - _CONTEXT, top) : box.start]
    return text[max(text.rfind(EDGE, 0, -1), 0) :]


def _after(page: Page, box: Box) -> str:
    text = page.text[box.end : box.end + _CONTEXT]
    return text[: text.find(EDGE, 1) + 1 or None]


def _marks(page: Page, number: int, row: Row) -> Iterator[str]:
    box = page.boxes[number]
    yield from box.classes.split()
    if box.row:
        yield f"row {blanked(box.row, row)}"
    if box.heading >= 0:
        yield f"under {skeleton(blanked(page.text_of(page.boxes[box.heading])[:80], row))}"
    if box.parent >= 0:
        parent = page.boxes[box.parent]
        if parent.start == box.start and 0 < parent.end - box.end <= len(_after(page, box)):
            yield _CAPTION
    named, at = 0, box.parent
    while at >= 0 and (outer := page.boxes[at]).parent >= 0:
        if outer.tag in _LANDMARKS:
            yield f"in {outer.tag}"
        if outer.classes and (named := named + 1) <= _MOST_ANCESTORS:
            yield from (f"in {name}" for name in outer.classes.split())
        at = outer.parent


def _fits(spot: Spot, page: Page, number: int, row: Row) -> bool:
    box = page.boxes[number]
    if (_STRUCK in box.classes) != (_STRUCK in spot.marks):
        return False
    if spot.before and not blanked(_before(page, box), row).endswith(spot.before):
        return False
    if spot.after and not blanked(_after(page, box), row).startswith(spot.after):
        return False
    return {*spot.marks} <= {*_marks(page, number, row)}


def _cut(text: str, spot: Spot) -> str:
    """Return what stands between the spot's lead and tail, or "" unless that is one place."""
    if spot.lead == spot.tail == EDGE:
        return " ".join(text.split())
    text = f"{EDGE}{text}{EDGE}"
    cuts = [rest.partition(spot.tail) for rest in _rests(text, spot.lead)]
    values = [" ".join(value.split()) for value, found, _ in cuts if found and value]
    fitting = [value for value in values if _has_shape(value, spot.shape)] or values
    return fitting[0] if len({*fitting}) == 1 else ""


def _rests(text: str, lead: str) -> Iterator[str]:
    at = text.find(lead)
    while at >= 0:
        yield text[at + len(lead) : at + len(lead) + 5000]
        at = text.find(lead, at + 1) if lead != EDGE else -1


def _has_shape(value: str, shape: str) -> bool:
    found = skeleton(value)
    return not shape or (found != value if shape == ANY_NUMBER else found[:_CONTEXT] == shape)
