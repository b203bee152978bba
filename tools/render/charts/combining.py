"""Adding up, or averaging, the rows that a chart would draw at one place."""

from ....domain.datasets import Dataset, Value
from ..receipts import PageReceipts
from ..selection import SpecError, column_index
from .spec import ChartSpec

_FUNCTIONS = {"sum": "sum", "average": "avg"}


def combines(dataset: Dataset, spec: ChartSpec) -> bool:
    """Say whether the spec asks for it, and any two rows share a place."""
    if spec.combine not in _FUNCTIONS or spec.kind in ("scatter", "histogram"):
        return False
    places = _places(dataset, spec)
    return len(set(places)) < len(places)


def combined(receipts: PageReceipts, spec: ChartSpec) -> ChartSpec:
    """Return a spec with one row for each place, whose dataset is added to the page's library.

    A query makes that dataset, so its cells have receipts like any other calculated ones.
    """
    from ...data.sql.query import run_query  # sqlglot is slow to import.
    from ...data.sql.sandbox import quoted

    dataset = receipts.library[spec.dataset]
    keys, measures = _names(dataset, spec.x, spec.series), _names(dataset, *spec.measures())
    others = _names(dataset, spec.label, *(sort.column for sort in spec.sort))
    if set(keys) & set(measures) or set(others) - {*keys, *measures}:
        raise SpecError("With combine, y cannot be x, and label and sort take only drawn columns.")
    by = ", ".join(map(quoted, keys))
    values = (f"{_FUNCTIONS[spec.combine]}({name}) AS {name}" for name in map(quoted, measures))
    sql = f"SELECT {by}, {', '.join(values)} FROM {dataset.id} GROUP BY {by}"
    result = run_query(sql, [dataset], "", receipts.language).dataset
    for column, name in zip(result.columns, [*keys, *measures], strict=True):
        column.name = name  # A query tidies the names that it gives.

    # GROUP BY sorts, which would put April before January.
    places = _places(dataset, spec)
    rank = {place: n for n, place in enumerate(dict.fromkeys(places))}
    ranks = [rank.get(place, len(rank)) for place in _places(result, spec)]
    order = sorted(range(len(ranks)), key=ranks.__getitem__)
    result.rows = [result.rows[n] for n in order]
    result.receipts = [result.receipts[n] for n in order]

    said = receipts.words[f"combined_{spec.combine}"]
    result.notes.append(said.format(n=f"{len(places):,}", by=", ".join(keys)))
    result.id = f"{dataset.id}-{len(receipts.library)}"
    receipts.library = {**receipts.library, result.id: result}
    return spec.model_copy(update={"dataset": result.id})


def _names(dataset: Dataset, *given: str | None) -> list[str]:
    """Spell these columns as the dataset does, each once."""
    return [*dict.fromkeys(dataset.columns[column_index(dataset, n)].name for n in given if n)]


def _places(dataset: Dataset, spec: ChartSpec) -> list[tuple[Value, ...]]:
    keys = [column_index(dataset, name) for name in (spec.x, spec.series) if name]
    totals = set(dataset.totals)
    return [tuple(row[k] for k in keys) for n, row in enumerate(dataset.rows) if n not in totals]
