"""Each cell's receipt leads to the page that its value stood on."""

from collections.abc import Sequence

from ...domain.datasets import Receipt, Source
from ...domain.pages import Page
from ...tools.procedures.following import Found
from ...tools.procedures.text import places_of
from ..context import RunContext

_WHOLE_PAGE, _AROUND_A_VALUE = 4000, 300


async def receipts_for(
    context: RunContext, fields: Sequence[str], found: Found
) -> tuple[list[Receipt], list[Source]]:
    """Return a receipt for each field, and the sources that they point into."""
    pages = list({id(page): page for _, page in found.values()}.values())
    sources = []
    for page in pages:
        values = [value for value, on in found.values() if on is page and value]
        kind = "page" if "://" in page.url else "tool"
        text = _excerpt(page, values)
        sources.append(await context.scope.workspace.snapshot(kind, page.url, page.title, text))
    cells = []
    for value, page in (found[name] for name in fields):
        source = next(number for number, each in enumerate(pages) if each is page)
        is_there = not value or any(places_of(value, page.text))
        cells.append(Receipt(source, context.clean(value or ""), is_there))
    return cells, sources


def _excerpt(page: Page, values: Sequence[str]) -> str:
    """Of a long page, only the passages around the values are kept, since there is one per row."""
    if len(page.text) <= _WHOLE_PAGE:
        return page.text
    places = [
        (0, 0),
        *(
            place
            for value in values
            for _, place in zip(range(3), places_of(value, page.text), strict=False)
        ),
    ]
    parts, done = [], 0
    for start, end in sorted(places):
        first = max(page.text.rfind("\n", 0, max(start - _AROUND_A_VALUE, 0)) + 1, done)
        last = max(page.text.find("\n", end + _AROUND_A_VALUE) % (len(page.text) + 1), done)
        parts += ["\n…\n" * (first > done), page.text[first:last]]
        done = last
    return "".join(parts)
