"""`collect`: a table or a list of cards becomes a dataset, with no model call for each page."""

from typing import Any

from ....domain.actions import ActionResult
from ....domain.errors import ActionError
from ....prompts import escape_indexes
from ...action import action
from ...scope import Scope
from ..environment import BrowserEnvironment
from ..risk import risk_of_click
from .cards import Cards
from .cursor import Cursor
from .harvest import Harvest, Layout
from .paging import Paging, Stop
from .readings import Reading
from .records import Records
from .tables import Table
from .wording import left_out, say

_MOST_NAMED = 20


@action(
    effect="gathers",
    elements=("index", "next"),
    among={"index": "records", "next": "pressable", "max_pages": "number", "count": "number"},
    risk=lambda _, facts: risk_of_click(facts["next"]) if "next" in facts else None,
)
async def collect(
    env: BrowserEnvironment,
    index: int,
    next: int | None = None,
    max_pages: int | None = None,
    count: int | None = None,
) -> ActionResult:
    """Save a table, list or data as a dataset, with all its pages. next: index of the next-page
    or load-more button. count: only the top N."""
    if min(max_pages or 0, count or 0) < 0:
        raise ActionError("max_pages and count cannot be negative.")
    # Models write 0 for "none", and no element has that index.
    pager, max_pages, count = next or None, max_pages or None, count or None
    scope = env.scope
    cursor = await Cursor.at(env, index, pager)
    await cursor.scroll("start")
    if (first := await cursor.look("nothing")) is None:
        raise ActionError("The list left the page before it could be read. Look again.")
    harvest = Harvest(scope, _layout(scope, first), count)
    await harvest.add(first, scrolled=False)
    paging = Paging(env, cursor, harvest, first, max_pages, count)
    stop = await paging.run()
    facts = {"pages": paging.pages, "rows": harvest.size, "count": count, "detail": stop.detail}
    verdict, complete = _verdict(scope, stop, paging, harvest.size)
    hidden = paging.evidence.survey.hidden_columns
    phrase = "unread_fields" if first.kind == "data" else "hidden_columns"
    dataset = await harvest.dataset(
        f"{say(scope.language, stop.reason, **facts)} {verdict}".strip(),
        left_out(scope.language, phrase, [*map(scope.secrets.mask, hidden)], _MOST_NAMED),
        complete=complete,
        lead="" if first.kind == "data" else paging.evidence.survey.lead,
    )
    result = ActionResult(
        text="It holds no rows. It may still be loading, or its filter may match nothing.",
        error=dataset is None,
        changed=paging.pages > 1 or not stop.complete or any(s.changed for s in cursor.steps),
        files=[file for step in cursor.steps for file in step.files],
        writes=list({w.what: w for step in cursor.steps for w in step.writes}.values()),
        warnings=harvest.warnings,
    )
    if dataset:
        stored = await scope.workspace.add_dataset(dataset)
        pages = f"{paging.pages} page{'s' * (paging.pages > 1)}"
        text = f"Collected {len(stored.rows)} rows from {pages} as {stored.id}. {stored.notes[0]}"
        if paging.unused_pager and stop.at_end:
            await env.session.reserve_indexes()
            text += f" If it is the pager, collect with next={env.index_of(paging.unused_pager)}."
        elif pager is None and stop.reason == "page" and not stored.complete:
            text += " If there is a next-page button, give its index as `next`."
        result.confirmed = complete and stop.at_end
        result.changed |= not complete
        result.text, result.datasets = escape_indexes(text), [stored.id]
    return result


def _layout(scope: Scope, first: Reading) -> Layout[Any]:
    if first.kind == "data":
        return Records(scope.language, first.title)
    return (
        Cards(scope, first.title) if first.kind == "cards" else Table(scope.language, first.title)
    )


def _verdict(scope: Scope, stop: Stop, paging: Paging, rows: int) -> tuple[str, bool]:
    """Return what the page says against the reason for stopping, and whether the list is whole."""
    evidence, language = paging.evidence, scope.language
    doubts = [evidence.gap(language, rows), evidence.missing_columns(language)]
    if stop.at_end:
        unturned = say(language, "unturned") if paging.unused_pager else ""
        doubts = [evidence.doubt(language, rows), unturned, *doubts]
    tally = "" if stop.at_end or stop.reason == "count" else evidence.tally(language, rows)
    return " ".join(filter(None, [tally, *doubts])), stop.complete and not any(doubts)
