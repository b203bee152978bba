"""A table's readings become a sheet. No model is asked."""

import asyncio
import re
from dataclasses import dataclass, replace

from ....domain.datasets import ColumnType, Receipt
from ....domain.language import Language
from .grid import EMPTY, expand
from .headers import Header, Line, find_header, is_banner, texts_of
from .overlap import Entry, Kept
from .readings import GridCell, Reading, Row
from .sheet import Sheet, is_advert_label, ranks, receipt, without
from .wording import left_out, say

_TOTAL = re.compile(r"(grand |sub)?totals?:?|[合总總共小]\s*[计計][:：]?", re.IGNORECASE)
_KEY = re.compile(r"\b(id|no\.?|sku|isbn|rank)$|^#$|编号|单号|序号|排名|代码", re.IGNORECASE)
_PINS = ("•", "·", "置顶")
_LONGEST_GROUP = 60
_MOST_REMARKS = 5
_MOST_NAMED = 20


@dataclass(frozen=True, slots=True)
class Record:
    cells: list[GridCell]
    group: GridCell
    """The full-width row that it stands under, such as a region's name."""
    details: GridCell = EMPTY
    """The full-width row below it, where it has been opened or rows have one each."""


class Table:
    """Learns the header from the first reading, and holds later ones to it."""

    def __init__(self, language: Language, caption: str) -> None:
        self._language: Language = language
        self._caption = caption
        self._header = Header([], [], [], [])
        self._learned = False
        self._group = EMPTY
        self._remarks: dict[str, None] = {}
        self._adverts: list[str] = []
        self._pinned: set[tuple[str, ...]] = set()
        self._icons: dict[str, int] = {}
        self._has_rows = False

    @property
    def title(self) -> str:
        return " · ".join(dict.fromkeys(filter(None, [self._caption, *self._header.titles])))

    def entries(self, reading: Reading) -> list[Entry[Record]]:
        grid = zip(reading.rows, expand(reading.rows), strict=True)
        lines = [(row, cells) for row, cells in grid if texts_of(cells)]
        pinned = [(r, cells) for r, cells in lines if r.pinned and not is_banner(cells)]
        lines = [(r, cells) for r, cells in lines if not r.pinned or is_banner(cells)]
        if lines and not self._learned:
            self._header, self._learned = find_header(lines), True
            lines = lines[self._header.height :]
        above = {*self._header.lines, *((title,) for title in self._header.titles)}
        lines = [
            (r, cells) for r, cells in lines if r.section != "head" and texts_of(cells) not in above
        ]
        detailed = _has_details(lines)
        found: list[Entry[Record]] = []
        for (row, cells), following in zip(lines, [*lines[1:], None], strict=False):
            if found and (detailed or row.opened) and _is_remark(row, cells):
                details = next(cell for cell in cells if cell.text)
                if found[-1].content.details is EMPTY:
                    record = replace(found[-1].content, details=details)
                    found[-1] = replace(found[-1], content=record)
                else:
                    self._remarks[details.text] = None
            elif not self._set_aside(row, cells, following):
                found += [self._entry(row, part) for part in self._unfolded(cells)]
                self._has_rows = True
        return self._frozen(pinned, found) + found

    def _frozen(self, pinned: list[Line], others: list[Entry[Record]]) -> list[Entry[Record]]:
        """Return the pinned rows that are data, once. A summary among them becomes a remark."""
        found: list[Entry[Record]] = []
        filled = [all(column) for column in zip(*(e.texts for e in others), strict=False)]
        for row, cells in pinned:
            if (texts := texts_of(cells)) in self._pinned:
                continue
            self._pinned.add(texts)
            entry = self._entry(row, cells)
            full = all(text for text, usual in zip(entry.texts, filled, strict=False) if usual)
            if row.pinned == "bottom" or not full or _TOTAL.fullmatch(texts[0]):
                self._remarks[" | ".join(texts)] = None
            elif all(entry.texts != other.texts for other in others):
                found.append(entry)
        return found

    def snapshot(self, entries: list[Entry[Record]]) -> str:
        """The text that was read, a row a line."""
        body = [
            (e.content.group.text, *e.texts, e.content.details.text, *_links(e)) for e in entries
        ]
        lines = (" | ".join(filter(None, texts)) for texts in [*self._header.lines, *body])
        return "\n".join([*lines, *list(self._remarks)[-_MOST_REMARKS * 10 :]])

    def select(self, kept: list[Kept[Record]]) -> tuple[list[Kept[Record]], list[str]]:
        """The rows that belong in the dataset, and notes on the others."""
        texts = [list(item.entry.texts) for item in kept]
        adverts = {at for at, item in enumerate(kept) if item.entry.advert}
        adverts = adverts if len(adverts) < len(kept) else set()
        order, notes = without(adverts, list(range(len(kept))), texts, self._language, "adverts")
        places = ranks([texts[at][0] for at in order]) or []
        # In a ranking, a pinned row has an icon or a dot for a rank. "=", "—" or "4T" is data.
        pinned = {at for at in order if places and _is_pin(texts[at][0], first=at == order[0])}
        order, more = without(pinned, order, texts, self._language, "unranked")
        if self._header.folds and (places := ranks([texts[at][0] for at in order])):
            place = dict(zip(order, places, strict=True))
            order.sort(key=lambda at: place[at] or len(kept))
        banners = left_out(self._language, "adverts", self._adverts)
        return [kept[at] for at in order], notes + banners + more

    async def sheet(self, kept: list[Kept[Record]]) -> Sheet:
        return await asyncio.to_thread(self._sheet, kept)

    def _sheet(self, kept: list[Kept[Record]]) -> Sheet:
        language, records = self._language, [item.entry.content for item in kept]
        width = max(len(self._header.names), *(len(record.cells) for record in records))
        lines = [[r.group, *r.cells, *[EMPTY] * (width - len(r.cells)), r.details] for r in records]
        names = ["", *self._header.names, *[""] * (width - len(self._header.names)), ""]
        used = [x for x, name in enumerate(names) if name or any(line[x].text for line in lines)]
        names[0], names[-1] = say(language, "group"), say(language, "details")
        headers = [names[x] for x in used]
        rows = [
            [receipt(item.source, line[x].text, line[x].scrambled) for x in used]
            for item, line in zip(kept, lines, strict=True)
        ]
        types: dict[int, ColumnType] = {}
        if (x := _link_column(lines)) is not None:
            headers.append(say(language, "link"))
            types[len(used)] = "url"
            for row, item, line in zip(rows, kept, lines, strict=True):
                row.append(Receipt(item.source, line[x].link))
        remarks = list(self._remarks)
        notes = [say(language, "footer", text=text[:300]) for text in remarks[:_MOST_REMARKS]]
        notes += left_out(language, "strays", remarks[_MOST_REMARKS:])
        columns = {names[x] or str(x): [line[x] for line in lines] for x in used}
        pictured = [
            name for name, cells in columns.items() if any(c.icon and c.text for c in cells)
        ]
        undrawn = [name for name, cells in columns.items() if any(c.missing for c in cells)]
        notes += left_out(language, "icons", pictured, _MOST_NAMED)
        notes += left_out(language, "missing_cells", undrawn, _MOST_NAMED)
        return Sheet(headers, rows, types, notes, remarks[:_MOST_REMARKS], whole=not undrawn)

    def _set_aside(self, row: Row, cells: list[GridCell], following: Line | None) -> bool:
        """Takes care of a row that is not data: an advert, a group's heading, a total, a remark."""
        banner, text = is_banner(cells), texts_of(cells)[0]
        first, *rest = text.split()
        heads_rows = following and following[0].section == "body" and not is_banner(following[1])
        if banner and (row.advert or (rest and is_advert_label(first.rstrip(":：")))):
            self._adverts += [] if text in self._adverts else [text]
        elif banner and heads_rows and self._is_group(row, cells[0]):
            self._group = cells[0]
        elif banner or row.section == "foot" or (not following and _TOTAL.fullmatch(text)):
            self._remarks[" | ".join(texts_of(cells))] = None
        else:
            return False
        return True

    def _is_group(self, row: Row, banner: GridCell) -> bool:
        """Tell a heading of the rows below from a remark on the row above."""
        grouped = self._group is not EMPTY or not self._has_rows or banner.header
        fits = row.section == "body" and len(banner.text) <= _LONGEST_GROUP
        return grouped and fits and not row.opened

    def _with_states(self, cells: list[GridCell]) -> list[GridCell]:
        """Give words to states and icons. Those in a column without a name are only controls."""
        if not any(cell.state or cell.icon for cell in cells):
            return cells
        worded = list(cells)
        for x, (name, cell) in enumerate(zip(self._header.names, cells, strict=False)):
            if name and cell.icon:
                number = self._icons.setdefault(cell.icon, len(self._icons) + 1)
                worded[x] = replace(cell, text=say(self._language, "icon", n=number))
            elif name and cell.state:
                worded[x] = replace(cell, text=cell.state)
        return worded

    def _entry(self, row: Row, cells: list[GridCell]) -> Entry[Record]:
        cells = self._with_states(cells)
        link = max(cells, key=lambda cell: len(cell.text) if cell.link else -1).link
        texts = tuple(cell.text for cell in cells)
        named = zip(self._header.names, texts, strict=False)
        link = link or next((text for name, text in named if _KEY.search(name)), "")
        return Entry(Record(cells, self._group), texts, link, row.advert, row.offset)

    def _unfolded(self, cells: list[GridCell]) -> list[list[GridCell]]:
        parts = ([cells[x] for x in fold if x < len(cells)] for fold in self._header.folds)
        return [part for part in parts if texts_of(part)] if self._header.folds else [cells]


def _links(entry: Entry[Record]) -> list[str]:
    return list(dict.fromkeys(cell.link for cell in entry.content.cells))


def _is_pin(rank: str, *, first: bool) -> bool:
    return rank in _PINS or is_advert_label(rank) or (first and not rank)


def _is_remark(row: Row, cells: list[GridCell]) -> bool:
    """One text in a row whose cells are merged."""
    merged = any(cell.columns > 1 for cell in cells)
    return row.section == "body" and merged and len(cells) > 1 and len(texts_of(cells)) == 1


def _has_details(lines: list[Line]) -> bool:
    """Whether most rows are followed by a remark of their own."""
    remarks = [_is_remark(row, cells) for row, cells in lines if row.section == "body"]
    return sum(remarks) >= max(2, 0.4 * len(remarks)) and not remarks[0]


def _link_column(lines: list[list[GridCell]]) -> int | None:
    """The column, if any, in which nearly every row links to a page of its own."""
    linked = [
        (sum(len(cell.text) for cell in column), x)
        for x, column in enumerate(zip(*lines, strict=True))
        if len({cell.link for cell in column} - {""}) >= max(2, 0.8 * len(lines))
    ]
    return max(linked)[1] if linked else None
