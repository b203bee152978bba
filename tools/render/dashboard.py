"""Headline figures, and charts that stand side by side."""

from itertools import pairwise

from bs4 import BeautifulSoup, Tag

from ..data.values.units import split_unit
from .charts.drawing import Chart
from .charts.numbers import is_long, short_numbers, sign_of
from .figures import with_unit
from .grid import Grid
from .receipts import PageReceipts

_MOST_TILES, _LONGEST_FIGURE, _LONGEST_LABEL = 6, 24, 80


def mark_headline_figures(soup: BeautifulSoup, receipts: PageReceipts) -> None:
    """A short list in which each item starts with a bound figure in bold becomes a row of tiles."""
    for listing in soup.find_all("ul", recursive=False):
        items = listing.find_all("li", recursive=False)
        if not 1 < len(items) <= _MOST_TILES or not all(map(_is_tile, items)):
            continue
        listing["class"] = "hw-tiles"
        for shown in listing.select("strong .hw-cell"):
            cell = receipts.cells[int(str(shown["data-cell"]))]
            value, unit = cell.value, receipts.columns[cell.column]["unit"]
            if not isinstance(value, int | float) or cell.shown not in shown.get_text():
                continue
            if is_long(value, unit, receipts.language):
                [short] = short_numbers([value], unit, receipts.language)
                shown.string = short if sign_of(unit) else with_unit(short, split_unit(unit)[1])


def pair_charts(figures: list[tuple[Tag, Grid | Chart]]) -> None:
    """Two charts with nothing between them share a row."""
    blocks = [tag.parent for tag, item in figures if isinstance(item, Chart) and tag.parent]
    for first, second in pairwise(blocks):
        if not first.get("class") and first.find_next_sibling() is second:
            first["class"] = second["class"] = "hw-half"


def _is_tile(item: Tag) -> bool:
    figure = item.find("strong")
    if not isinstance(figure, Tag) or not figure.select_one(".hw-cell") or item.find(["ul", "ol"]):
        return False
    text, whole = figure.get_text(), item.get_text().strip()
    short = len(text) <= _LONGEST_FIGURE and len(whole) <= len(text) + _LONGEST_LABEL
    return short and whole.startswith(text.strip())
