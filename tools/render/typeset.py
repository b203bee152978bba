"""A draft and its materials as a finished document. No model and no store take part."""

from dataclasses import dataclass

from bs4 import Tag
from markupsafe import Markup

from ...domain.language import Language
from .binding import Binder, Materials
from .charts.drawing import Chart
from .checking import highlight_warnings
from .dashboard import mark_headline_figures, pair_charts
from .designed import follows_theme
from .draft import Draft
from .edition import markdown_edition
from .grid import Grid, notes_for_reports
from .measure import has_chinese
from .page import build_page
from .receipts import PageReceipts


@dataclass(frozen=True)
class Typeset:
    title: str
    html: str
    draft: Draft
    receipts: PageReceipts
    figures: list[tuple[Tag, Grid | Chart]]
    notes: list[str]

    def markdown(self) -> str:
        return markdown_edition(
            self.title, self.draft.soup, self.figures, self.notes, self.receipts
        )

    def has_chinese(self) -> bool:
        texts = [self.title, self.draft.soup.get_text(), str(self.receipts.payload())]
        return any(map(has_chinese, texts))

    def summary(self) -> str:
        """For the planner, which cannot open it."""
        receipts = self.receipts
        headings = [h.get_text(" ", strip=True)[:60] for h in self.draft.soup.find_all("h2")[:12]]
        counts = {
            "table": len(receipts.grids),
            "chart": len(receipts.charts),
            "image": len(self.draft.soup.find_all("img")),
            "cell with its receipt": len(self.draft.soup.select(".hw-cell")),
            "numbered source": len(receipts.sources),
        }
        parts = [f"{name} ×{count}" for name, count in counts.items() if count]
        return ", ".join([f"sections {' / '.join(headings)}" if headings else "text", *parts])


def typeset(
    title: str,
    draft: Draft,
    materials: Materials,
    language: Language,
    notes: list[str],
    *,
    dashboard: bool = False,
) -> Typeset:
    """Fills the draft in place, so a draft serves once."""
    receipts = PageReceipts(materials.library, language)
    highlight_warnings(draft)
    styles = "\n".join(str(tag["style"]) for tag in draft.soup.find_all(style=True))
    binder = Binder(draft, receipts, materials)
    notes = [*notes_for_reports(materials.library, binder.bind()), *notes]
    if draft.css is None:
        mark_headline_figures(draft.soup, receipts)
    if draft.css is None and dashboard:
        pair_charts(binder.figures)
    body = Markup(draft.soup.decode())
    if draft.css is None:
        html = build_page(
            "document.html", receipts, title, body=body, notes=notes, dashboard=dashboard
        )
    else:
        html = build_page(
            "designed.html",
            receipts,
            title,
            body=body,
            notes=notes,
            css=Markup(draft.css),
            themed=follows_theme(draft.css + styles),
            headed=draft.soup.find("h1") is not None,
        )
    return Typeset(title, html, draft, receipts, binder.figures, notes)
