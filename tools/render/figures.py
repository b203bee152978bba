"""How a column's values are written."""

import math
import re
from collections.abc import Callable
from decimal import Decimal

from ...domain.datasets import Dataset, Value
from ..data.values.text import HAN
from ..data.values.units import split_unit
from ..figures.amounts import dressed

GAP = "–"


def writer(dataset: Dataset, index: int) -> Callable[[Value], str]:
    """Writes the column's numbers alike. Only computed ones are ever rounded."""
    column = dataset.columns[index]
    computed = column.origin == "computed"
    cells = [
        (value, receipts[index].text)
        for row, receipts in zip(dataset.rows, dataset.receipts, strict=True)
        if is_number(value := row[index])
    ]
    # Years, postcodes and order numbers stand in their source without separators, and stay so.
    bare = not column.unit and all(re.fullmatch(r"\d+", text.strip()) for _, text in cells)
    large = any(abs(float(value or 0)) >= 10_000 for value, _ in cells)
    grouping = "," if not bare or (computed and large) else ""
    places = max((_places(_decimal(value, computed)) for value, _ in cells), default=0)

    def write(value: Value) -> str:
        if not is_number(value):
            return GAP if value is None else str(value)
        number = _decimal(value, computed)
        return f"{number:{grouping}.{places if places <= 3 else _places(number)}f}"

    return write


def is_number(value: Value) -> bool:
    return isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))


def with_unit(text: str, unit: str | None) -> str:
    """A cell's digits with its currency, scale and unit: $48,215 million, 5.4万亿元, 28°C."""
    if not unit or text == GAP:
        return text
    return dressed(text, *split_unit(unit), "zh" if HAN.search(unit) else "en")


def _decimal(value: Value, computed: bool) -> Decimal:
    if not isinstance(value, float):
        return Decimal(value or 0)
    number = Decimal(f"{value:.15g}")
    if computed and _places(number) > 4:
        return Decimal(f"{value:.2f}" if abs(value) >= 1 else f"{value:.3g}")
    return number


def _places(number: Decimal) -> int:
    return len(f"{number:f}".partition(".")[2].rstrip("0"))
