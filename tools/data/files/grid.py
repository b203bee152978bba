"""Finding the table in a grid of cells: under a title, between empty rows, above a footnote."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate

from ....domain.errors import ActionError
from ....domain.language import Language
from ....domain.threads import batches, stoppable
from ..notes import examples, say
from ..values.dates import read_date
from ..values.headings import read_heading
from ..values.meanings import meaning_of
from ..values.quantities import Mark, read_quantity
from ..values.text import is_blank, is_missing, plain
from ..values.units import is_unit

MOST_CELLS = 2_000_000
MOST_COLUMNS = 900
_RULE = "-—―─－–− \t\r\n\u3000\u00a0"
YEAR = re.compile(r"(19|20)\d\d年?")

Row = list[str]


@dataclass
class Table:
    headers: Row
    rows: list[Row]
    name: str = ""
    """Its sheet, or its place in a JSON document."""
    title: str = ""
    notes: list[str] = field(default_factory=list)
    marks: tuple[Mark, ...] = ()
    """The decimal separators that the format suggests."""
    remarks: str = ""
    """The lines above and below it."""

    def text(self) -> str:
        rows = (
            "\n".join([f"| {' | '.join(row)} |".replace("\n", " ") for row in batch])
            for batch in batches([self.headers, *self.rows])
        )
        return "\n".join(filter(None, [self.name, *rows, *self.notes]))


class Sharing:
    """It lets equal cells share one string, which saves much of a table's memory."""

    def __init__(self) -> None:
        self._recent: dict[str, str] = {}

    def __call__(self, row: Row) -> Row:
        if len(self._recent) > 80_000:
            self._recent.clear()
        return list(map(self._recent.setdefault, row, row))


def check_size(rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise ActionError(f"it has more than {MOST_COLUMNS} columns or {MOST_CELLS:,} cells")


def tables_in(grid: list[Row], language: Language) -> list[Table]:
    """Usually one. After an empty row, a new header above figures starts another."""
    blocks: list[list[Row]] = [[]]
    for row in stoppable(grid):
        if "".join(row).strip():
            blocks[-1].append(row)
        elif blocks[-1]:
            blocks.append([])
    groups: list[list[Row]] = []
    for block in filter(None, blocks):
        if groups and not _starts_another(groups[-1], block):
            groups[-1] += block
        else:
            groups.append(block)
    return [_table(group, language) for group in groups]


def _filled(row: Row) -> Row:
    return [cell.strip() for cell in row if cell.strip()]


def is_value(cell: str) -> bool:
    text = plain(cell)
    quantity, written = read_quantity(text), read_date(text)
    return bool(quantity and (not quantity.unit or is_unit(quantity.unit))) or bool(
        written and (written.month or written.either)
    )


def _starts_another(above: list[Row], block: list[Row]) -> bool:
    """Say whether a block has its own header. In doubt its first row is data, so none is lost."""
    wide = [row for row in block[:5] if len(_filled(row)) > 1]
    earlier = [row for row in above[:30] if len(_filled(row)) > 1]
    if len(wide) < 2 or len(earlier) < 3 or wide[0] in earlier or any(map(is_value, earlier[0])):
        return False
    head, below = wide[:2]
    figures = _figures(below)
    if not figures or not _figures(earlier[-1]) or len(_filled(head)) < len(_filled(below)):
        return False
    if any(is_value(cell) or is_missing(plain(cell)) for cell in _filled(head)):
        return False
    labels = [head[place].strip() for place in figures if place < len(head)]
    if any(label in row for label in _filled(head) for row in earlier[1:]):
        return False
    laid_out_alike = any(_figures(row) == figures for row in earlier[1:]) and len(
        _filled(head)
    ) <= max(len(_filled(row)) for row in earlier)
    return (
        not laid_out_alike
        or (len(set(labels)) > 1 and "".join(labels).islower() == "".join(earlier[0]).islower())
        or bool(set(_filled(head)) & set(_filled(earlier[0])))
        or any(meaning_of(label) or read_heading(label).stated for label in labels)
    )


def _figures(row: Row) -> list[int]:
    return [place for place, cell in enumerate(row) if is_value(cell)]


def _table(rows: list[Row], language: Language) -> Table:
    start = _header_place(rows)
    end = len(rows)
    while end > max(start + 2, len(rows) - 10) and _is_footnote(rows[end - 1], rows[start:end]):
        end -= 1
    outside = [" ".join(_filled(row)) for row in rows[:start] + rows[end:]]
    (header, *body), notes = rows[start:end], []
    if _is_data(header, body):
        header, body = [], [header, *body]
        notes.append(say(language, "headless"))
    body = [row for row in stoppable(body) if row != header and "".join(row).strip(_RULE)]
    named = len(_filled(header))
    short = next((n for n, row in enumerate(body) if len(row) < named), None)
    if short is not None:
        notes.append(say(language, "ragged", short + 1, len(body[short]), named))
    header, *body = _squared([header, *body])
    if len(body) > 1 and all(map(_is_unit_label, _filled(body[0]))) and _above_figures(*body[:2]):
        units = (unit.strip(" ()[]（）") for unit in body.pop(0))
        header = [
            f"{name} ({unit})" if unit else name for name, unit in zip(header, units, strict=True)
        ]
    elif len(body) > 1 and _is_lower_header(header, body[0], body[1]):
        upper: Row = list(accumulate(header, lambda left, name: name.strip() or left))
        pairs = zip(upper, body.pop(0), strict=True)
        header = [" ".join(dict.fromkeys(_filled(list(pair)))) for pair in pairs]
    if outside:
        notes.append(say(language, "outside", examples(outside, 6, 200)))
    title = outside[0] if start else ""
    return Table(header, body, title=title, notes=notes, remarks="\n".join(outside))


def _squared(rows: list[Row]) -> list[Row]:
    """Give all rows one length, and drop the columns that are empty throughout."""
    width = max(map(len, rows))
    check_size(len(rows) - 1, width)
    rows = [row if len(row) == width else row + [""] * (width - len(row)) for row in rows]
    used = [place for place in range(width) if any(row[place].strip() for row in rows)]
    return rows if len(used) == width else [[row[p] for p in used] for row in stoppable(rows)]


def _is_lower_header(header: Row, row: Row, below: Row) -> bool:
    """Saved as text, a merged heading leaves gaps, and the next row names the figures there."""
    gaps = [p for p, name in enumerate(header) if not name.strip() and is_value(below[p])]
    return bool(gaps) and not _figures(row) and all(not is_missing(plain(row[p])) for p in gaps)


def _is_unit_label(cell: str) -> bool:
    return bool(read_heading(f"({plain(cell).strip('()[]')})").stated)


def _above_figures(row: Row, below: Row) -> bool:
    return all(is_value(under) for cell, under in zip(row, below, strict=True) if cell.strip())


def _header_place(rows: list[Row]) -> int:
    """Titles and "exported on" lines fill fewer cells than the table below them."""
    counts = [len(_filled(row)) for row in rows[:200]]
    usual = max(Counter(counts).items(), key=lambda item: (item[0] * item[1], item[0]))[0]
    for place, count in enumerate(counts[:30]):
        row, below = rows[place], rows[place + 1 : place + 2]
        if row[0].startswith("#") and row[0].strip("# ") and count < usual:
            continue
        # A header may leave its first cell empty, above the rows' labels.
        corner = (
            not row[0].strip() and count == usual - 1 and is_value(below[0][-1] if below else "")
        )
        if count >= usual or corner:
            return place
        # Merged headings leave gaps, but reach from the first column to the last.
        spans = row[0].strip() and "".join(row[usual - 1 :]).strip() and not _figures(row)
        if count > 1 and (count > usual / 2 or spans) and not _is_preamble(row, below, usual):
            return place
    return 0


def _is_preamble(row: Row, below: list[Row], usual: int) -> bool:
    """Whether the next row makes the better header."""
    return any(len(_filled(b)) >= usual and not any(map(is_value, b)) for b in below) and (
        any(map(is_value, row)) or any(":" in plain(cell) for cell in row)
    )


def _is_footnote(row: Row, table: list[Row]) -> bool:
    filled = _filled(row)
    if len(filled) != 1 or not row[0].strip() or len(_filled(table[0])) < 2:
        return False
    marked = re.match(r"#|\*|(notes?|sources?|注|备注|说明|.{0,4}来源)\s?[:：]", filled[0], re.I)
    longest = max(len(other[0]) for other in table[:200] if len(_filled(other)) > 1)
    return bool(marked) or len(row) == 1 or len(filled[0]) > 2 * longest + 5


def _is_data(first: Row, body: list[Row]) -> bool:
    """Whether the first row has figures wherever the others do. Years and dates can be headers."""
    sample = body[:20]
    columns = [
        place
        for place in range(len(first))
        if (cells := [r[place] for r in sample if place < len(r) and not is_blank(plain(r[place]))])
        and all(map(is_value, cells))
    ]

    def alike(place: int) -> bool:
        head, cells = plain(first[place]), [plain(r[place]) for r in sample if place < len(r)]
        if YEAR.fullmatch(head):
            return all(YEAR.fullmatch(cell) for cell in cells if cell)
        dated = read_date(head) and not read_quantity(head)
        return any(map(read_date, cells)) if dated else is_value(head)

    counting = [cell.strip() for cell in first[1:]] == [str(n) for n in range(1, len(first))]
    return bool(columns) and all(map(alike, columns)) and not (counting and len(first) > 3)
