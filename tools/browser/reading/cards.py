"""A list of cards becomes a sheet. The model names the fields once; code fills them."""

import asyncio
import re
from collections import Counter

from ....domain.datasets import ColumnType, Receipt
from ...scope import Scope
from .fields import CardField, choose_fields
from .overlap import Entry, Kept
from .pieces import glued
from .readings import Piece, Reading
from .sheet import Sheet, labelled_adverts, ranks, receipt, without
from .slots import Slot, slots_of

Pieces = list[Piece]
_TYPES: dict[str, ColumnType] = {"link": "url", "image": "image"}
_FILLER = re.compile(r"(正在)?加载(更多|中)?\W*|没有更多.{0,3}|(load|show) more|loading\W*", re.I)
_TWO_FIGURES = re.compile(r"(?<=\d)\n(?=\d{3}(?!\d))")
"""A space between them would make 825 and 900 one number."""
_FIGURES = ("price", "number", "percent", "temperature", "rank")


class Cards:
    def __init__(self, scope: Scope, title: str) -> None:
        self.title = title
        self._scope = scope

    def entries(self, reading: Reading) -> list[Entry[Pieces]]:
        found: list[Entry[Pieces]] = []
        for card in reading.cards:
            pieces = glued(card.pieces)
            texts = tuple(piece.text for piece in pieces if piece.kind == "text")
            link = next((piece.text for piece in pieces if piece.kind == "link"), "")
            # A picture may load between two looks, so it names a card only if nothing else does.
            if texts := texts or tuple(piece.text for piece in pieces):
                found.append(Entry(pieces, texts, link, card.advert, card.offset))
        return found

    def snapshot(self, entries: list[Entry[Pieces]]) -> str:
        """The text that was read, a card a line."""
        return "\n".join(" | ".join(piece.text for piece in entry.content) for entry in entries)

    def select(self, kept: list[Kept[Pieces]]) -> tuple[list[Kept[Pieces]], list[str]]:
        """The cards that belong in the dataset, a ranking in its order, and notes on the others."""
        language, texts = self._scope.language, [list(item.entry.texts) for item in kept]
        slots = slots_of([item.entry.content for item in kept])
        grid = [[_text(slot, at) for slot in slots] for at in range(len(kept))]
        adverts = labelled_adverts(grid) | {at for at, k in enumerate(kept) if k.entry.advert}
        if len(adverts) == len(kept):  # Then adverts are what was asked for.
            adverts.clear()
        order, notes = without(adverts, list(range(len(kept))), texts, language, "adverts")
        order, strays = without(_strays(slots, order), order, texts, language, "strays")
        first = next((s for s in slots if s.share >= 0.5 and s.kind not in _TYPES), None)
        if first and (places := ranks([_text(first, at) for at in order])):
            place = dict(zip(order, places, strict=True))
            unranked = {at for at in order if place[at] is None}
            order, pinned = without(unranked, order, texts, language, "unranked")
            order.sort(key=lambda at: place[at] or 0)
            notes += pinned
        return [kept[at] for at in order], notes + strays

    async def sheet(self, kept: list[Kept[Pieces]]) -> Sheet:
        slots = await asyncio.to_thread(slots_of, [item.entry.content for item in kept])
        fields = await choose_fields(self._scope, self.title, slots)
        return await asyncio.to_thread(_filled, fields, slots, kept)


def _text(slot: Slot, at: int) -> str:
    piece = slot.pieces[at]
    return piece.text if piece else ""


def _strays(slots: list[Slot], order: list[int]) -> set[int]:
    """A banner, a "load more" or a row of headings that is marked up like the cards."""
    if len(order) < 4:
        return set()
    usual = [s for s in slots if sum(bool(s.pieces[at]) for at in order) >= 0.7 * len(order)]
    held = Counter(at for slot in usual for at in order if slot.pieces[at])
    strays = {at for at in order if len(usual) > 2 and 3 * held[at] <= len(usual) - 1}
    strays |= {at for at in order[-1:] if _FILLER.fullmatch("".join(_text(s, at) for s in slots))}
    return strays | ({order[0]} if _is_heading(slots, usual, order[0]) else set())


def _is_heading(slots: list[Slot], usual: list[Slot], at: int) -> bool:
    """Words of its own, and no link, where the other cards have figures."""
    own = [piece for slot in slots if (piece := slot.pieces[at])]
    if any(p.kind != "text" or p.scrambled or any(c.isdigit() for c in p.text) for p in own):
        return False
    figures = [slot for slot in usual if slot.kind in _FIGURES]
    return bool(figures) and all(slot.texts.count(_text(slot, at)) == 1 for slot in figures)


def _filled(fields: list[CardField], slots: list[Slot], kept: list[Kept[Pieces]]) -> Sheet:
    by_name = {slot.name: slot for slot in slots}
    sources = [[by_name[name] for name in field.slots if name in by_name] for field in fields]
    rows = [[_cell(group, at, item.source) for group in sources] for at, item in enumerate(kept)]
    kinds = {x: group[0].kind for x, group in enumerate(sources) if group}
    types: dict[int, ColumnType] = {x: _TYPES[kind] for x, kind in kinds.items() if kind in _TYPES}
    return Sheet([field.name.strip() for field in fields], rows, types)


def _cell(slots: list[Slot], at: int, source: int) -> Receipt:
    pieces = [piece for slot in slots if (piece := slot.pieces[at])]
    if pieces and pieces[0].kind != "text":
        return Receipt(source, pieces[0].text)
    parts = [receipt(source, piece.text, piece.scrambled) for piece in pieces]
    text = _TWO_FIGURES.sub("; ", "\n".join(p.text for p in parts)).replace("\n", " ")
    return Receipt(source, text, all(p.verified for p in parts))
