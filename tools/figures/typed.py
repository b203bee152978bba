"""The figures that a model typed into Markdown, as opposed to names, code and numbering."""

import re
from collections.abc import Iterator
from datetime import date

from ...domain.datasets import Dataset
from .amounts import Amount
from .links import urls_in
from .sources import Sources
from .written import Moment, Written, blanked, figures_in

CODE = re.compile(r"^ *(```|~~~).*?^ *\1", re.DOTALL | re.MULTILINE)
_NUMBERED_TABLE = re.compile(r"(?im)^ *\| *(?:#|no\.?|序号) *\|.*(?:\n *\|.*)+")
_ROW_NUMBER = re.compile(r"(?m)^ *\| *(\d+) *\|")
_NO_FIGURES = re.compile(
    r"`[^`\n]+`|\{\{.*?\}\}|\]\([^)\n]*\)|</?[a-z][^<>\n]*>|&#\w+;"  # code, embeds, markup
    r"|^[ \t>#*_-]*[(（]?\d{1,3}(?:[.)](?!\d)|[、）])|^#+ \d\d?(?:\.\d)*\.? "  # lists, headings
    r"|\[\^?\d+(?:[,-] ?\d+)*\]"  # citations
    r"|[\w-]+\.(?:html?|csv|tsv|xlsx|docx|pptx|json|pdf|md|txt|png|svg)\b"
    r"|\bv\d+(?:\.\d+)+",
    re.ASCII | re.IGNORECASE | re.MULTILINE,
)


def prose_of(markdown: str) -> str:
    """The text with spaces for what is not prose, so that offsets stay true."""
    text = blanked(markdown, [match.span() for match in CODE.finditer(markdown)])
    for table in _NUMBERED_TABLE.finditer(text):
        text = blanked(text, [m.span(1) for m in _ROW_NUMBER.finditer(text, *table.span())])
    text = blanked(text, [match.span() for match in _NO_FIGURES.finditer(text)])
    return blanked(text, [(start, start + len(url)) for start, url in urls_in(text)])


def without_names(
    figures: list[Written], prose: str, sources: Sources, today: date
) -> list[Written]:
    """Leaves out what only says which row, column or source is meant: RTX 4090, 2024, 5月12日."""
    names = {*filter(_has_digits, _names(sources))}
    spans = [
        match.span()
        for name in names
        if name in prose and any(map(str.isalpha, name)) and not _is_one_figure(name)
        for match in re.finditer(rf"(?<![\d.,]){re.escape(name)}(?![.,]?\d)", prose)
    ]
    periods = {f.value for n in names for f in figures_in(n) if isinstance(f.value, Moment)}

    def is_name(figure: Written) -> bool:
        if any(start <= figure.start and figure.digits[1] <= end for start, end in spans):
            return True
        if isinstance(figure.value, Amount):
            return False
        is_today = figure.value == Moment(today.year, today.month, today.day)
        return is_today or any(figure.value.agrees(period) for period in periods)

    return [figure for figure in figures if not is_name(figure)]


def label_columns(dataset: Dataset) -> list[int]:
    """The columns whose cells say what a row is about, and are no values themselves."""
    sample, kinds = dataset.rows[:50], [column.type for column in dataset.columns]
    words, periods = [], []
    for place, kind in enumerate(kinds):
        values = [row[place] for row in sample if row[place] is not None]
        if kind == "date" or (not dataset.columns[place].unit and all(map(_is_year, values))):
            periods.append(place)
        elif kind == "text":
            figures = sum(_is_one_figure(str(value)) for value in values)
            words += [place] * (place == 0 or figures * 2 < len(values))
    # A date is a value, such as a release date, unless it is needed to tell the rows apart.
    are_distinct = len({tuple(row[place] for place in words) for row in sample}) == len(sample)
    return sorted([*words, *(place for place in periods[:1] if place == 0 or not are_distinct)])


def _names(sources: Sources) -> Iterator[str]:
    for outline in sources.outlines.values():
        yield from (outline.title, *(column.name for column in outline.columns))
    yield from (snapshot.title for snapshot in sources.snapshots)
    for dataset in sources.datasets.values():
        for place in label_columns(dataset):
            yield from (
                row[place].text for row in dataset.receipts[:5000] if len(row[place].text) < 80
            )


def _has_digits(text: str) -> bool:
    return re.search(r"\d", text) is not None


def _is_year(value: object) -> bool:
    return isinstance(value, int) and 1800 <= value < 2100


def _is_one_figure(text: str) -> bool:
    """Whether it is a figure and little else, as "24 GB" or "35 reviews" is."""
    figures = figures_in(text[:80])
    return bool(figures) and figures[0].start <= 2 and not _has_digits(text[figures[-1].end :])
