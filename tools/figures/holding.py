"""Whether the sources could hold a figure. This confirms nothing: it only spares a flag."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from itertools import permutations

from ...domain.datasets import Dataset
from ...domain.figures import PassageAddress
from .amounts import Amount, converted, kind_of
from .facts import Origin
from .passages import readable, sentences_in, words_in
from .sources import Sources
from .typed import label_columns
from .written import Moment, Written, figures_in, read_unit

# A long page has every short number somewhere, so one without a unit must stand in a table to count
# as a percentage or a price.
_IN_PROSE = " "
_SMALL_COUNT, _MOST_ROWS, _MOST_NUMBERS = 10, 4, 12


class Holdings:
    def __init__(self, sources: Sources, besides: Iterable[Origin] = ()) -> None:
        """`besides` are passages that have been ruled out."""
        self._sources = sources
        self._seen = {(at.snapshot, at.start) for at in besides if isinstance(at, PassageAddress)}

    def could_hold(self, figure: Written, sentence: str) -> bool:
        """Whether it was read, or follows in one step from what its sentence names."""
        typed = figure.value
        if isinstance(typed, Moment) or not self._sources.is_whole:
            return True  # Pages write dates in too many ways, such as "tomorrow", to rule one out.
        if figure.is_bare and typed.size <= _SMALL_COUNT:
            return True
        low, high = _bounds(typed)
        is_short = len(typed.number.normalize().as_tuple().digits) <= 2
        factors = {typed.scale / scale for scale in (1, *self._sources.stated_scales)}
        for unit, sizes in self._sizes.items():
            in_unit = converted(Decimal(typed.scale), typed.unit, unit.strip())
            if in_unit is None or (unit == _IN_PROSE and kind_of(typed.unit) and is_short):
                continue
            as_share = 0.01 if typed.unit == "%" and not unit else typed.scale
            for factor in {*factors, float(in_unit), as_share}:
                at = bisect_left(sizes, low * factor)
                if at < len(sizes) and sizes[at] <= high * factor:
                    return True
        groups = () if self._seen else self._related(sentence, figure)
        results = (result for group in groups for result in _results(group, typed.unit))
        return any(low * f <= abs(result) <= high * f for result in results for f in factors)

    @cached_property
    def _sizes(self) -> dict[str, list[float]]:
        """The magnitudes that were read, by unit."""
        sources, found = self._sources, {}
        given = "\n".join([sources.goal, *(s.title for s in sources.snapshots)])
        figures = [(figure.value, "") for figure in figures_in(given)]
        for snapshot in sources.snapshots:
            for start, end, value, *_ in sources.figures_of(snapshot):
                if (snapshot.id, start) not in self._seen:
                    around = snapshot.text[max(start - 2, 0) : end + 2]
                    is_cell = "://" not in snapshot.location or re.search(r"\||\n.*\n", around)
                    figures.append((value, "" if is_cell else _IN_PROSE))
        for value, bare in figures:
            if isinstance(value, Amount):
                found.setdefault(value.unit or bare, []).append(abs(float(value.size)))
            elif value.year:
                found.setdefault(_IN_PROSE, []).append(float(value.year))
        for dataset in sources.datasets.values():
            found.setdefault("", []).append(len(dataset.rows))
            for column, sizes in zip(dataset.columns, self._columns[dataset.id], strict=True):
                unit = read_unit(column.unit or "")[1]
                found.setdefault(unit, []).extend(abs(s) for s in sizes if s is not None)
        return {unit: sorted(sizes) for unit, sizes in found.items()}

    @cached_property
    def _columns(self) -> dict[str, list[list[float | None]]]:
        return {
            name: [_sizes_of(dataset, place) for place in range(len(dataset.columns))]
            for name, dataset in self._sources.datasets.items()
        }

    @cached_property
    def _labels(self) -> dict[str, list[tuple[int, set[str]]]]:
        return {
            name: [
                (row, set(words_in(receipts[place].text)))
                for place in label_columns(dataset)
                for row, receipts in enumerate(dataset.receipts)
            ]
            for name, dataset in self._sources.datasets.items()
        }

    @cached_property
    def _passages(self) -> list[tuple[str, set[str]]]:
        pages = (readable(snapshot.text) for snapshot in self._sources.snapshots)
        texts = (page[start:end] for page in pages for start, end in sentences_in(page))
        stating = (text for text in texts if "|" not in text and re.search(r"\d", text))
        return [(text, set(words_in(text))) for text in stating]

    def _related(self, sentence: str, figure: Written) -> Iterator[list[float]]:
        """The groups of numbers that belong together, as those of one row or one passage do."""
        words = set(words_in(sentence))
        groups = [_sizes_in([f for f in figures_in(sentence) if f.value != figure.value])]
        for name, columns in self._columns.items():
            named = (row for row, label in self._labels[name] if label and label <= words)
            rows = [*dict.fromkeys(named)][:_MOST_ROWS]
            groups += [[column[row] for column in columns] for row in rows]
            for column in columns:
                if sizes := [size for size in column if size is not None]:
                    total = sum(sizes)
                    groups += [[total], [total / len(sizes)], [column[row] for row in rows]]
                    groups += [[column[row], total] for row in rows]
        ranked = sorted((len(words & own), text) for text, own in self._passages)
        groups += [_sizes_in(figures_in(text)) for shared, text in ranked[-2:] if shared > 1]
        return filter(None, ([size for size in group if size is not None] for group in groups))


def _bounds(typed: Amount) -> tuple[float, float]:
    """The magnitudes that round to the number. Its closing zeros may be rounding too."""
    number, step = abs(float(typed.number)), 10.0 ** -(typed.places or 0)
    coarse = step if typed.places else 10.0 ** int(typed.number.normalize().as_tuple().exponent)
    slack = max(min(coarse / 2, number / 20), step / 2) * (1 + 1e-9)
    return number - slack, number + slack


def _results(group: list[float], unit: str) -> Iterator[float]:
    pairs = list(permutations(group[:_MOST_NUMBERS], 2))
    yield from (a - b for a, b in pairs)
    if unit in ("%", "倍"):
        yield from (r for a, b in pairs if b for r in (a / b, 100 * a / b, 100 * (a - b) / b))
    else:
        yield from (sum(group), sum(group) / len(group), *(a + b for a, b in pairs))


def _sizes_in(figures: list[Written]) -> list[float | None]:
    return [float(figure.value.size) for figure in figures if isinstance(figure.value, Amount)]


def _sizes_of(dataset: Dataset, place: int) -> list[float | None]:
    """A column's numbers, with None for words and for values that the model supplied."""
    scale, _ = read_unit(dataset.columns[place].unit or "")
    sizes: list[float | None] = []
    for values, receipts in zip(dataset.rows, dataset.receipts, strict=True):
        value, (source, _, verified) = values[place], receipts[place]
        if value is None or not verified or dataset.sources[source].kind == "model":
            sizes.append(None)
        elif isinstance(value, str):
            sizes.append(next(iter(_sizes_in(figures_in(value[:40]))), None))
        else:
            sizes.append(value * scale)
    return sizes
