"""What a tab shows, as lines with indexes, within a budget of tokens."""

import asyncio
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ...domain.actions import REGIONS, Kind, ShownElement
from ...domain.errors import ActionError
from ...llm.tokens import count_tokens, split_by_tokens
from ...prompts import escape_indexes
from .frame import Element, Frame
from .link import Gone
from .tab import Tab
from .wording import listing, quote, shorten

Box = tuple[float, float, float, float]

_DEEPEST_FRAME = 4
_FRAME_SECONDS = 6
_OPTIONS_CHARACTERS = 250
_VALUE_CHARACTERS = 600
_BELOW_THE_WINDOW = 2
_FURTHER_DOWN = 3
# What lies just below the window is shown only while the observation is smaller than this.
_ENOUGH_TOKENS = 1200
_REGION = re.compile(r"\[\d+\]<(?:table|list|scrollable)\b[^>]*>(.+)")
_BARE = re.compile(r"[\w.,#-]+", re.ASCII)
_FIELDS = ("textarea", "textbox", "searchbox", "combobox", "spinbutton", "slider")
_PRESSED_INPUTS = ("button", "submit", "reset", "image", "checkbox", "radio", "file")
_DAY, _TIME = "[12][0-9]{3}-[01][0-9]-[0-3][0-9]", "[0-2][0-9]:[0-5][0-9](:[0-5][0-9])?"
_PATTERNS = {
    "date": f"^({_DAY})?$",
    "time": f"^({_TIME})?$",
    "datetime-local": f"^({_DAY} {_TIME})?$",
}
_SET = {"value", "checked", "selected", "expanded"}
_TELLING = ("image", "class", "color", "type")
_PLAIN = ("button", "input", "textarea", "summary")
_CELLS = re.compile(r"^[\s|]+$")


@dataclass
class Line:
    rank: int
    frame: Frame
    parts: list[Any]
    offset: tuple[float, float]
    """Of its frame, in the window."""
    indent: str = ""
    """Of a line of code."""


@dataclass
class Sight:
    """One look at a document and the frames in it."""

    facts: dict[str, Any]
    lines: list[Line] = field(default_factory=list)


@dataclass
class Rendering:
    text: str
    left_out: int
    boxes: dict[int, Box]
    below: list[str] = field(default_factory=list)
    """Elements further down that the next step may need."""
    kinds: dict[int, list[Kind]] = field(default_factory=dict)
    """What each index can be used for."""
    elements: dict[int, ShownElement] = field(default_factory=dict)
    passages: list[str] = field(default_factory=list)


async def look(tab: Tab) -> Sight:
    for _ in range(3):
        await tab.loaded()
        top = await tab.frames.top()
        try:
            return await _look_into(tab, top, None, (0, 0), 0)
        except Gone:
            tab.frames.discard(top)
    raise ActionError("The page keeps loading new pages, so it cannot be read yet.")


async def _look_into(
    tab: Tab, frame: Frame, band: Any, offset: tuple[float, float], depth: int
) -> Sight:
    facts = await frame.run("observe", band)
    while facts["hosts"] and await frame.adopt_closed_roots():
        facts = await frame.run("observe", band)
    frame.url = facts["url"]
    sight = Sight(facts)

    async def expand(line: Line) -> list[Line]:
        mark = line.parts[0]
        corner = (offset[0] + mark["box"][0], offset[1] + mark["box"][1])
        child = None
        try:
            async with asyncio.timeout(_FRAME_SECONDS):
                child = await tab.frames.inside(Element(frame, mark["id"]))
                inner = await _look_into(tab, child, mark["band"], corner, depth + 1)
        except (ActionError, TimeoutError):
            if child:
                tab.frames.discard(child)
            return [Line(line.rank, frame, ["(a frame that could not be read)"], offset)]
        if line.rank == 0 or len(facts["lines"]) < 30:
            facts["wall"] = facts["wall"] or inner.facts["wall"]
        for each in inner.lines:
            each.rank = max(each.rank, line.rank) if line.rank or each.rank == _FURTHER_DOWN else 0
        if extent := inner.facts["extent"]:
            root = {"id": inner.facts["root"], "role": "scrollable", "label": mark["label"]}
            inner.lines.insert(0, Line(line.rank, child, [{**root, "state": extent}], corner))
        return inner.lines

    lines = [Line(frame=frame, offset=offset, **line) for line in facts["lines"]]
    holders = [n for n, line in enumerate(lines) if _is_frame(line) and depth < _DEEPEST_FRAME]
    inner = await asyncio.gather(*(expand(lines[n]) for n in holders))
    expanded = dict(zip(holders, inner, strict=True))
    for n, line in enumerate(lines):
        sight.lines += expanded.get(n, [] if _is_frame(line) else [line])
    sight.lines += [Line(_FURTHER_DOWN, frame, [part], offset) for part in facts["below"]]
    return sight


def _is_frame(line: Line) -> bool:
    return isinstance(line.parts[0], dict) and "band" in line.parts[0]


def render(
    lines: list[Line], budget: int, index_of: Callable[[Element], int], mask: Callable[[str], str]
) -> Rendering:
    """Lines that are fixed on the screen are kept first, then those in the window, in order."""
    boxes: dict[int, Box] = {}
    kinds: dict[int, list[Kind]] = {}
    elements: dict[int, ShownElement] = {}

    def text_of(line: Line) -> str:
        pieces = []
        for part, after in zip(line.parts, [*line.parts[1:], ""], strict=True):
            if isinstance(part, str):
                pieces.append(escape_indexes(mask(part)))
                continue
            index = index_of(Element(line.frame, part["id"]))
            kinds[index], elements[index] = _kinds_of(part), _shown(part, after, mask)
            if box := part.get("box"):
                x, y = line.offset
                boxes[index] = (box[0] + x, box[1] + y, box[2] + x, box[3] + y)
            pieces.append(f" [{index}]<{_head(part, mask)}>\0{_label(part, mask)}")
        text = re.sub(r"\0\s*", "", " ".join("".join(pieces).split()))
        return "" if _CELLS.match(text) or not text else line.indent + text

    further = [line for line in lines if line.rank == _FURTHER_DOWN]
    lines = [line for line in lines if line.rank != _FURTHER_DOWN]
    texts = [""] * len(lines)
    spent = left_out = 0
    for n in sorted(range(len(lines)), key=lambda n: lines[n].rank):
        in_window = lines[n].rank < _BELOW_THE_WINDOW
        if spent >= (budget if in_window else min(budget, _ENOUGH_TOKENS)):
            left_out += in_window
            continue
        texts[n], room = text_of(lines[n]), budget - spent
        spent += count_tokens(texts[n]) + 1
        if spent > budget:
            left_out += in_window
            cut = split_by_tokens(texts[n][: room * 8], room)[0] if room > 50 else ""
            texts[n] = cut and re.sub(r"\[\d*(\]<[^>]*)?$", "", cut) + "…"
    text = "\n".join(_without_echoes([t for t in texts if t]))
    below = [each for each in map(text_of, further) if each.partition("<")[0] + "<" not in text]
    passages = [_words(line, mask) for line, shown in zip(lines, texts, strict=True) if shown]
    return Rendering(text, left_out, boxes, below, kinds, elements, passages)


def _words(line: Line, mask: Callable[[str], str]) -> str:
    parts = (part if isinstance(part, str) else part["label"] for part in line.parts)
    return " ".join(mask(" ".join(parts)).split())


def _shown(mark: dict[str, Any], after: Any, mask: Callable[[str], str]) -> ShownElement:
    """An element's own words follow it in the line, up to the end of its cell."""
    words = after.partition(" | ")[0].partition(" · ")[0] if isinstance(after, str) else ""
    label = " ".join(mask(f"{mark['label']} {words}").split())
    state = mark["state"]
    return ShownElement(
        label,
        looks=mask(f"{mark['role']} {next(filter(None, map(state.get, _TELLING)), '')}").strip(),
        options=[*map(mask, state.get("options", ()))],
        pattern=_PATTERNS.get(state.get("type"), ""),
        is_set=bool(state.keys() & _SET and not state.keys() & {"invalid", "multiple"}),
        is_plain=_is_plain(mark),
        is_placed="size" in state,
    )


def _kinds_of(mark: dict[str, Any]) -> list[Kind]:
    role, state = mark["role"], mark["state"]
    if role == "data":
        return ["records"]
    if role in REGIONS:
        return ["element", "records"]
    if state.get("disabled"):
        return ["element"]
    if role == "select":
        return ["element", "chooser"]
    typed = role in _FIELDS or (role == "input" and state.get("type") not in _PRESSED_INPUTS)
    opens = state.get("combobox") or state.get("collapsed") or state.get("expanded")
    kinds: list[Kind] = ["element"]
    if typed and not state.get("readonly"):
        kinds.append("field")
    if opens or role == "combobox" or (typed and state.get("readonly")):
        kinds.append("chooser")
    if not typed or opens or role == "combobox":
        kinds.append("pressable")
    return kinds if _is_plain(mark) else [*kinds, "pointable"]


def _is_plain(mark: dict[str, Any]) -> bool:
    return mark["role"] in _PLAIN and not mark["state"].keys() & {"size", "draggable"}


def _without_echoes(texts: list[str]) -> list[str]:
    """A table's or list's label is usually also the line before or after it."""
    echoes = set()
    for n, text in enumerate(texts):
        if region := _REGION.fullmatch(text):
            echoes |= {m for m in (n - 1, n + 1) if texts[m : m + 1] == [region[1]]}
    return [text for n, text in enumerate(texts) if n not in echoes]


def _label(mark: dict[str, Any], mask: Callable[[str], str]) -> str:
    label = escape_indexes(shorten(mask(mark["label"]), 240 if mark["role"] == "data" else 150))
    return label and f"{label} "


def _head(mark: dict[str, Any], mask: Callable[[str], str]) -> str:
    words = [mark["role"]]
    for name, value in mark["state"].items():
        if value is True:
            words.append(name)
        elif isinstance(value, list):
            options = listing([mask(option) for option in value], _OPTIONS_CHARACTERS)
            words.append(f"{name}={quote(options, 2 * _OPTIONS_CHARACTERS)}")
        elif name != "value" and _BARE.fullmatch(value):
            words.append(f"{name}={mask(value)[:50]}")
        elif "\n" in value:  # The lines of a text area, and their indentation, are its content.
            words.append(f"{name}={json.dumps(_both_ends(mask(value)), ensure_ascii=False)}")
        else:
            words.append(f"{name}={quote(_both_ends(mask(value)), 2 * _VALUE_CHARACTERS)}")
    return escape_indexes(" ".join(words))


def _both_ends(value: str) -> str:
    half = _VALUE_CHARACTERS // 2
    return value if len(value) <= _VALUE_CHARACTERS else f"{value[:half]}…{value[-half:]}"
