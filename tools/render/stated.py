"""A figure in a document's prose as an element, with its state and its receipt."""

from collections.abc import Sequence

from bs4.element import Tag

from ...domain.datasets import Snapshot, Source
from ...domain.figures import Figure, FigureReceipt
from .page import part
from .receipts import PageReceipts, ShownCell
from .sanitise import fragment


def source_of(snapshot: Snapshot) -> Source:
    about = snapshot.model_dump(include={"location", "title", "fetched_at"})
    kind = "page" if "://" in snapshot.location else "file" if snapshot.location else "user"
    return Source(kind=kind, snapshot=snapshot.id, **about)


def figure_element(figure: Figure, receipts: PageReceipts, read: Sequence[Source]) -> Tag:
    if figure.receipt and figure.state != "flagged" and (figure.bound or not figure.reason):
        cell = _cell(figure.receipt, receipts, read)
        element = fragment(part("cell", receipts, cell, figure.text)).find_all(True, limit=1)[0]
        element["data-state"] = (
            "unchecked" if cell.mark in ("model", "unverified") else figure.state
        )
    else:
        element = fragment("").new_tag(
            "span", attrs={"data-state": figure.state}, string=figure.text
        )
    if figure.state == "flagged":
        element.name, element["class"] = "mark", "hw-flag"
    if figure.reason:
        element["title"] = figure.reason
    return element


def _cell(receipt: FigureReceipt, receipts: PageReceipts, read: Sequence[Source]) -> ShownCell:
    """The cell that it was read from, or one that stands for its passage or its calculation."""
    if not receipt.formula and receipt.cells and (row := receipt.cells[0].row) is not None:
        first = receipt.cells[0]
        return receipts.cell(receipts.library[first.dataset], row, first.column)
    quoted = {passage.snapshot for passage in receipt.passages}
    sources = [source for source in read if source.snapshot in quoted]
    if receipt.formula or not sources:
        for source in sources:
            receipts.cite(source)
        inputs = sorted({cell.dataset for cell in receipt.cells})
        sources = [Source(kind="query", location=receipt.formula, inputs=inputs)]
    return receipts.lone_value(receipt.value, sources[0])
