"""A value together with the cells and passages that it was read or calculated from."""

from dataclasses import dataclass, replace
from decimal import Decimal

from ...domain.datasets import Dataset, Snapshot
from ...domain.figures import CellAddress, FigureReceipt, PassageAddress
from ...domain.language import Language
from ..data.values.quantities import read_quantity
from ..data.values.text import bare
from ..data.values.units import SCALES
from .amounts import Amount, FormulaError, printed
from .written import Moment, Written, figures_in, read_unit

Origin = CellAddress | PassageAddress
_MOST_ORIGINS = 8


@dataclass(frozen=True)
class Fact:
    value: Amount | str | bool
    """A date is the text that states it."""
    origins: tuple[Origin, ...] = ()
    text: str = ""
    """How it is printed, where that is not simply its value."""
    is_sure: bool = True
    """False if it rests on the model's word: an unverified cell, or a number of its own."""
    name: str = ""
    """What a reader would call it: its row and column, or its calculation."""
    is_calculated: bool = False

    def amount(self) -> Amount:
        """Raises FormulaError unless the value is one number."""
        found = self.stated()
        if len(found) == 1 and isinstance(found[0], Moment) and not any(found[0][1:]):
            return Amount(Decimal(found[0].year or 0), places=0)
        if len(found) != 1 or not isinstance(found[0], Amount):
            raise FormulaError(f"{self.name or 'A value'} is not one number.")
        return found[0]

    def stated(self) -> list[Amount | Moment]:
        """Its number, or the figures within its text."""
        if isinstance(self.value, str):
            owed = read_quantity(text := bare(self.value)) and text.startswith("(")
            return [figure.value for figure in figures_in(f"-{text[1:-1]}" if owed else text)]
        return [self.value] if isinstance(self.value, Amount) else []

    def shown(self, language: Language) -> str:
        value = self.value
        return self.text or (printed(value, language) if isinstance(value, Amount) else str(value))

    def receipt(self, language: Language) -> FigureReceipt:
        origins = list(dict.fromkeys(self.origins))[:_MOST_ORIGINS]
        return FigureReceipt(
            value=self.shown(language)[:200],
            formula=self.name[:300] if self.is_calculated else "",
            cells=[origin for origin in origins if isinstance(origin, CellAddress)],
            passages=[origin for origin in origins if isinstance(origin, PassageAddress)],
        )


def cell_fact(dataset: Dataset, row: int, column: int) -> Fact | None:
    """None for an empty cell."""
    value, receipt = dataset.rows[row][column], dataset.receipts[row][column]
    if value is None:
        return None
    heading = dataset.columns[column]
    fact = Fact(
        str(value),
        (CellAddress(dataset=dataset.id, row=row, column=column),),
        is_sure=receipt.verified and dataset.sources[receipt.source].kind != "model",
        name=" · ".join(filter(None, [row_label(dataset, row, column), heading.name])),
    )
    if isinstance(value, str):
        # A year that code completed for "5月12日" is a guess, which no figure may rest on.
        own = [f.value for f in figures_in(receipt.text)] if heading.type == "date" else []
        is_partial = len(own) == 1 and isinstance(own[0], Moment) and own[0].day and not own[0].year
        return replace(fact, value=receipt.text) if is_partial else fact
    number = Decimal(f"{value:.15g}" if isinstance(value, float) else value)
    if not number.is_finite():
        return None
    places = max(-int(number.as_tuple().exponent), 0)
    is_rounded = heading.origin == "computed" and places > 4
    amount = Amount(number, *read_unit(heading.unit or ""), None if is_rounded else places)
    quantity, written = read_quantity(bare(receipt.text)), figures_in(receipt.text)
    if len(written) == 1 and isinstance(own := written[0].value, Amount) and not is_rounded:
        # The source's spelling is kept: 6.0% has its zero, and 3.46T is not written out.
        if own.scale > 1 and abs(own.size) == abs(amount.size):
            amount = replace(amount.to(own.scale, amount.unit), places=own.places)
        elif abs(own.number) == abs(number):
            amount = replace(amount, places=own.places)
        elif (
            own.unit in ("", amount.unit)
            and own.number
            and (scale := abs(amount.size / own.number)) in SCALES.values()
        ):
            amount = replace(amount.to(int(scale), amount.unit), places=own.places)  # In millions.
    # A bound such as 10万+ or <0.1 would be false as a plain number.
    return replace(
        fact, value=amount, text=receipt.text if quantity and quantity.approximate else ""
    )


def passage_fact(snapshot: Snapshot, figure: Written) -> Fact:
    text = snapshot.text[figure.start : figure.end]
    origin = PassageAddress(snapshot=snapshot.id, start=figure.start, end=figure.end)
    value = figure.value if isinstance(figure.value, Amount) else text
    return Fact(value, (origin,), text, name=text)


def row_label(dataset: Dataset, row: int, besides: int = -1) -> str:
    """The row's first words or date, or else its first cell."""
    others = [(c, v) for c, v in enumerate(dataset.rows[row]) if c != besides and v is not None]
    named = (v for c, v in others if dataset.columns[c].type in ("text", "date"))
    return str(next(named, others[0][1] if others and len(dataset.rows) > 1 else ""))[:60]
