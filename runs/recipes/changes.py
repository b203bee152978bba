"""These functions find how a dataset differs from the one that its step made last time."""

from collections import Counter

from ...domain.changes import CellChange, Changes
from ...domain.datasets import Dataset, Value

_EXAMPLES = 10
_KEY_COLUMNS = 3

Row = tuple[Value, ...]


def compare(old: Dataset, new: Dataset) -> Changes | None:
    """Return the changes, or None if the two have no column in common.

    Columns go by name and rows by a key, so a new order of either is no change.
    """
    shared = [c for c in new.columns if any(c.name == each.name for each in old.columns)]
    if not (names := [column.name for column in shared]):
        return None
    before, after = _rows(old, names), _rows(new, names)
    labels = [n for n, column in enumerate(shared) if column.type != "number"]
    key = _key(labels or [*range(len(names) - 1)][:1], before, after)
    if key is None:  # Then a row is only ever the same, or another.
        then, now = Counter(before), Counter(after)
        added, removed, pairs = [*(now - then).elements()], [*(then - now).elements()], []
    else:
        then, now = ({tuple(row[n] for n in key): row for row in rows} for rows in (before, after))
        added, removed = [k for k in now if k not in then], [k for k in then if k not in now]
        pairs = [(k, then[k], row) for k, row in now.items() if then.get(k, row) != row]
    if not new.complete:  # A row that was not read may well still be there.
        removed = []
    cells = [
        CellChange(row=_label(k), column=name, before=_brief(a), after=_brief(b))
        for k, was, row in pairs[:_EXAMPLES]
        for name, a, b in zip(names, was, row, strict=True)
        if a != b
    ]
    return Changes(
        dataset=new.id,
        title=new.title,
        rows=len(new.rows),
        added=len(added),
        removed=len(removed),
        changed=len(pairs),
        added_rows=[*map(_label, added[:_EXAMPLES])],
        removed_rows=[*map(_label, removed[:_EXAMPLES])],
        cells=cells[:_EXAMPLES],
    )


def _rows(dataset: Dataset, names: list[str]) -> list[Row]:
    own = [column.name for column in dataset.columns]
    places = [own.index(name) for name in names]
    return [tuple(row[place] for place in places) for row in dataset.rows]


def _key(candidates: list[int], *tables: list[Row]) -> list[int] | None:
    """Return the first column, or else the first few, that tell the rows of both tables apart."""

    def tells_apart(key: list[int]) -> bool:
        return all(len({tuple(row[n] for n in key) for row in t}) == len(t) for t in tables)

    keys = [[n] for n in candidates] + [candidates[:size] for size in range(2, _KEY_COLUMNS + 1)]
    if all(len(table) == 1 for table in tables):  # Such as totals.
        return []
    return next(filter(tells_apart, keys), None)


def _label(key: Row) -> str:
    return ", ".join(str(value) for value in key if value is not None)[:80]


def _brief(value: Value) -> Value:
    return value[:80] if isinstance(value, str) else value
