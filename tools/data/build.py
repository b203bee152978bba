"""Making a typed dataset from the text of its cells."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from itertools import chain
from operator import itemgetter
from typing import Literal

from ...domain.collector import collector_paused
from ...domain.datasets import Column, ColumnType, Dataset, Receipt, Source, Value
from ...domain.language import Language
from ...domain.threads import stoppable
from .notes import examples, say
from .totals.finding import Totals, find_totals
from .values.bulk import ColumnReader
from .values.captions import apply_caption, apply_unit, read_caption
from .values.cells import Ambiguous, Locale, Typed, add_note
from .values.quantities import Mark
from .values.text import HAN, bare, is_blank, is_missing, plain, tidy, tidy_all
from .values.weekdays import align_years

_URL = re.compile(r"https?://\S+")


@collector_paused()
def build_dataset(
    title: str,
    headers: list[str],
    rows: list[list[Receipt]],
    sources: list[Source],
    *,
    today: date,
    types: dict[int, ColumnType] | None = None,
    notes: Sequence[str] = (),
    complete: bool = True,
    language: Language | None = None,
    marks: Collection[Mark] = (),
    stated_unit: str = "",
    units: Mapping[int, str] | None = None,
    totals: Literal["mark", "remove", "ignore"] = "mark",
) -> Dataset:
    """Type each column from its receipts' text. A column of pairs or of two units becomes two.

    `types` pins url, image and text columns by their place in `headers`. Notes are written in
    `language`, by default that of the headers. `marks` are the decimal separators that the
    format suggests, for a table whose own numbers do not tell. `stated_unit` is text near the
    table that may say "in millions", and `units` are those of single columns, by their place.
    Total rows are listed in `Dataset.totals`, moved to the notes, or not looked for.
    """
    language = language or ("zh" if HAN.search("".join([title, *headers])) else "en")
    width = max([len(headers), *map(len, rows)])
    rows = [
        row + [Receipt(row[0].source if row else 0, "")] * gap if (gap := width - len(row)) else row
        for row in rows
    ]
    names = [" ".join(tidy(header).split()) for header in headers] + [""] * (width - len(headers))
    names = [name or say(language, "column", place + 1) for place, name in enumerate(names)]
    pinned: dict[int, ColumnType] = {
        place: kind for place, kind in (types or {}).items() if kind in ("url", "image", "text")
    }
    locale, notes = Locale(today, language, marks), list(notes)
    texts = _texts(rows, width)
    made = _typed(names, texts, pinned, locale)
    found = Totals([], [], [])
    if totals != "ignore":
        found = find_totals([typed for _, typed in made], _labels(made, texts))
        notes += _told(found, texts, totals == "remove", language)
    if found.rows and totals == "remove":
        left_out = set(found.rows)
        rows = [row for number, row in enumerate(rows) if number not in left_out]
        texts = _texts(rows, width)
        made = _typed(names, texts, pinned, locale)
    corner = names[0] if made and made[0][1].column.type != "number" else ""
    _add_units(made, texts, units or {}, [stated_unit, corner, title], language)
    columns = [typed.column for _, typed in made]
    for column, name in zip(columns, unique_names(_with_units(columns)), strict=True):
        column.name = name
    # Validation would copy every cell, and these are made from typed parts.
    return Dataset.model_construct(
        title=title,
        columns=columns,
        rows=list(map(list, zip(*(t.values for _, t in made), strict=True))) or [[] for _ in rows],
        receipts=rows if len(made) == width else [[row[p] for p, _ in made] for row in rows],
        sources=sources,
        notes=notes,
        complete=complete,
        totals=found.rows if totals == "mark" else [],
    )


def _texts(rows: list[list[Receipt]], width: int) -> list[list[str]]:
    """Return the cells' texts, a column at a time."""
    texts = list(map(itemgetter(1), chain.from_iterable(rows)))
    return [texts[place::width] for place in range(width)]


def _typed(
    names: list[str], texts: list[list[str]], pinned: dict[int, ColumnType], locale: Locale
) -> list[tuple[int, Typed]]:
    """Return each typed column with the place of the texts that it was made from."""
    readers = {
        place: ColumnReader(name, texts[place])
        for place, name in stoppable(enumerate(names))
        if place not in pinned
    }
    proven: set[Mark] = {mark for reader in readers.values() for mark in reader.marks()}
    locale = Locale(locale.today, locale.language, proven or locale.marks)
    made: list[tuple[int, Typed]] = []
    for place, name in stoppable(enumerate(names)):
        typed, note = [], None
        try:
            typed = readers.pop(place).read(locale) if place in readers else []
        except Ambiguous as ambiguous:
            note = str(ambiguous)
        if typed and (strays := _strays(texts[place], typed)):
            add_note(typed[0].column, say(locale.language, "strays", len(strays), examples(strays)))
        made += [(place, t) for t in typed or [_text(name, texts[place], pinned.get(place), note)]]
    align_years([(typed, texts[place]) for place, typed in made], locale.language)
    return made


def _strays(texts: list[str], typed: list[Typed]) -> list[str]:
    """Return the filled cells that got no value."""
    empty = [row for row, value in enumerate(typed[0].values) if value is None and texts[row]]
    unread = (bare(texts[r]) for r in empty if all(t.values[r] is None for t in typed[1:]))
    return [text for text in unread if not is_missing(text)]


def _text(name: str, texts: list[str], pinned: ColumnType | None, note: str | None) -> Typed:
    tidied = tidy_all(texts)
    blank = {t for t in set(tidied) if len(t) < 9 and not t.isalnum() and is_blank(plain(t))}
    values: list[Value] = [None if text in blank else text for text in tidied]
    links = any(values) and all(_URL.fullmatch(text) for text in tidied if text not in blank)
    return Typed(Column(name=name, type=pinned or ("url" if links else "text"), note=note), values)


def _labels(made: list[tuple[int, Typed]], texts: list[list[str]]) -> list[list[str]]:
    """Return the texts that can name a row. "Total" may stand under a year or a row number."""
    places = [
        place
        for place, (column, _) in made
        if column.type in ("text", "date") or (place == 0 and column.note)
    ]
    return [texts[place] for place in dict.fromkeys(places)][:4]


def _told(found: Totals, texts: list[list[str]], removed: bool, language: Language) -> list[str]:
    def shown(rows: list[int]) -> str:
        lines = (" | ".join(filter(None, (cells[row].strip() for cells in texts))) for row in rows)
        return examples(lines, 8, 200)

    told = [
        ("totals" if removed else "totals_kept", found.rows),
        ("stale", found.stale),
        ("not_total", found.doubtful),
    ]
    return [say(language, key, len(rows), shown(rows)) for key, rows in told if rows]


def _add_units(
    made: list[tuple[int, Typed]],
    texts: list[list[str]],
    units: Mapping[int, str],
    captions: list[str],
    language: Language,
) -> None:
    general = next(filter(None, map(read_caption, captions)), None)
    labels = next((texts[place] for place, typed in made if typed.column.type == "text"), [])
    for place, typed in made:
        if own := plain(units.get(place, "")):
            apply_unit(own, typed, texts[place])
        elif general:
            apply_caption(general, typed, texts[place], labels, language)


def _with_units(columns: Sequence[Column]) -> list[str]:
    """Of July (°C) and July (°F), the second is better named by its unit than by a number."""
    units: dict[str, str | None] = {}
    return [
        f"{c.name} {c.unit}" if units.setdefault(c.name, c.unit) != c.unit and c.unit else c.name
        for c in columns
    ]


def unique_names(names: Iterable[str]) -> list[str]:
    """Names that differ even to SQL, which ignores case."""
    taken: dict[str, str] = {}
    for name in names:
        candidate, count = name, 1
        while candidate.lower() in taken:
            count += 1
            candidate = f"{name} {count}"
        taken[candidate.lower()] = candidate
    return list(taken.values())
