"""Typing a long column by reading a sample closely and the rest by their shapes.

A cell's shape is its text with every digit but 0 written as 1. Cells of one shape have the same
sign, separators, multiple and unit, so their values are their digits times one factor.
"""

import random
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from fractions import Fraction

from ....domain.datasets import Column, Value
from ....domain.threads import batches
from .cells import Ambiguous, Cells, Locale, Typed
from .columns import type_column
from .quantities import Mark

SHORT = 2000
"""Up to this many rows, every cell is read closely."""
_SAMPLE = 600
_MOST_SHAPES = 5000
_SHAPE = bytes.maketrans(b"23456789", b"11111111")
_NOT_DIGITS = bytes(byte for byte in range(1, 256) if byte not in b"0123456789")
_ISO = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)?", re.ASCII)


class ColumnReader:
    def __init__(self, header: str, texts: Sequence[str]) -> None:
        self._header, self._texts = header, texts
        self._sample = texts
        self._shapes: dict[bytes, str] = {}
        if len(texts) > SHORT:
            filled = list(filter(None, texts))
            self._sample = random.Random(0).sample(filled, min(_SAMPLE, len(filled)))
        self._cells = Cells(header, self._sample)
        if len(texts) > SHORT and self._cells.numeric:
            shapes = dict(zip(self._translated(_SHAPE), texts, strict=True))
            if len(shapes) <= _MOST_SHAPES:
                self._shapes = shapes
                self._sample = [*shapes.values(), *self._sample]
                self._cells = Cells(header, self._sample)

    def marks(self) -> set[Mark]:
        return self._cells.marks()

    def read(self, locale: Locale) -> list[Typed]:
        """Return the typed columns, or none for text. Raises Ambiguous."""
        if self._sample is self._texts:
            return type_column(self._cells, locale)
        try:
            typed = type_column(self._cells, locale)
        except Ambiguous:
            typed = None  # Cells outside the sample may settle it.
        if typed == [] and self._is_text():
            return []
        quick = typed and (self._numbers(typed) or self._dates(typed, locale))
        return quick or type_column(Cells(self._header, self._texts), locale)

    def _is_text(self) -> bool:
        """Say whether the sample had enough to go by. Dashes and N/A tell nothing."""
        return len(self._cells.texts) > _SAMPLE / 3 or len(self._sample) < _SAMPLE

    def _translated(self, table: bytes | None, delete: bytes = b"") -> Iterator[bytes]:
        for batch in batches(self._texts, 10_000):
            joined = "\0".join(batch)
            if joined.count("\0") >= len(batch):
                joined = "\0".join(text.replace("\0", "\1") for text in batch)
            yield from joined.encode(errors="replace").translate(table, delete).split(b"\0")

    def _numbers(self, typed: list[Typed]) -> list[Typed] | None:
        if not self._shapes or any(t.column.type != "number" for t in typed):
            return None
        factors: list[dict[bytes, tuple[int, int]]] = [{} for _ in typed]
        for row, (shape, text) in enumerate(self._shapes.items()):
            if not (quantity := self._cells.quantities.get(row)):
                continue
            digits = re.sub(r"[^0-9]", "", text)
            # With an exponent, a footnote, Fahrenheit or 1h 30m, no factor gives the value.
            odd = quantity.unit in ("°F", "°C") and typed[0].column.unit != quantity.unit
            if odd or digits != re.sub(r"[ ',.]", "", quantity.digits):
                return None
            for known, one in zip(factors, typed, strict=True):
                if (value := one.values[row]) is not None:
                    known[shape] = _factor(value, int(digits))
        return [
            Typed(one.column, self._scaled(known))
            for known, one in zip(factors, typed, strict=True)
        ]

    def _scaled(self, factors: dict[bytes, tuple[int, int]]) -> list[Value]:
        shapes, digits = self._translated(_SHAPE), self._translated(None, _NOT_DIGITS)
        return list(map(_times, digits, map(factors.get, shapes)))

    def _dates(self, typed: list[Typed], locale: Locale) -> list[Typed] | None:
        """Read each different date once. Partial dates depend on their order, and have a note."""
        if typed[0].column.type != "date" or typed[0].column.note:
            return None
        different = list(dict.fromkeys(self._texts))
        if all(_ISO.fullmatch(text) and _exists(text) for text in different if text):
            moments: list[Value] = [text.replace(" ", "T") or None for text in self._texts]
            return [Typed(Column(name=self._header, type="date"), moments)]
        try:
            found = type_column(Cells(self._header, different), locale)
        except Ambiguous:
            return None
        if len(found) != 1 or found[0].column.type != "date" or found[0].column.note:
            return None
        days = dict(zip(different, found[0].values, strict=True))
        return [Typed(found[0].column, list(map(days.get, self._texts)))]


def _factor(value: Value, digits: int) -> tuple[int, int]:
    """A value with more digits than a float keeps must not make its factor inexact."""
    exact = Fraction(str(value)) / (digits or 1)
    short = Fraction(f"{float(exact):.12g}")
    return (short if abs(short - exact) <= abs(exact) / 10**15 else exact).as_integer_ratio()


def _times(digits: bytes, factor: tuple[int, int] | None) -> Value:
    if factor is None:
        return None
    whole, rest = divmod(product := int(digits) * factor[0], factor[1])
    return product / factor[1] if rest or abs(whole) >= 2**63 else whole


def _exists(moment: str) -> bool:
    try:
        datetime.fromisoformat(moment)
    except ValueError:
        return False
    return True
