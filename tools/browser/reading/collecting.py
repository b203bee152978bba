"""`collect`: a table or a list of cards becomes a dataset, with no model call for each page."""

from contextlib import suppress

from ....domain.actions import ActionResult
from ....domain.errors import ActionError
from ....prompts import escape_indexes
from ...action import action
from ..environment import BrowserEnvironment
from ..risk import risk_of_click
from .cards import Cards
from .cursor import Cursor
from .harvest import Harvest
from .paging import Paging
from .tables import Table
from .wording import say


@action(
    effect="gathers",
    elements=("index", "next"),
    risk=lambda _, facts: risk_of_click(facts["next"]) if "next" in facts else None,
)
async def collect(
    env: BrowserEnvironment,
    index: int,
    next: int | None = None,
    max_pages: int | None = None,
    count: int | None = None,
) -> ActionResult:
    """Save a table or list as a dataset, without adverts or repeats. Scrolls through it, or pages
    by clicking `next` (index of the next-page or load-more button). count: only the top N."""
    if min(max_pages or 0, count or 0) < 0:
        raise ActionError("max_pages and count cannot be negative.")
    # Models write 0 for "none", and no element has that index.
    pager, max_pages, count = next or None, max_pages or None, count or None
    scope = env.scope
    cursor = await Cursor.at(env, index, pager)
    await cursor.scroll("start")
    if (first := await cursor.look("nothing")) is None:
        raise ActionError("The list left the page before it could be read. Look again.")
    harvest = (
        Harvest(scope, Table(scope.language, first.title), count)
        if first.kind == "table"
        else Harvest(scope, Cards(scope, first.title), count)
    )
    await harvest.add(first, scrolled=False)
    paging = Paging(env, cursor, harvest, first, max_pages, count)
    stop = await paging.run(by_pager=pager is not None)
    facts = {"pages": paging.pages, "rows": harvest.size, "count": count, "detail": stop.detail}
    dataset = await harvest.dataset(
        say(scope.language, stop.reason, **facts), complete=stop.complete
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
        if pager is None and stop.reason != "count" and (onward := await _pager_of(env, index)):
            text += f" The list has more pages: to get them too, collect with next={onward}."
        elif (
            pager is None
            and stop.reason == "page"
            and (not stored.complete or (max_pages or 0) > 1)
        ):
            text += " If there is a next-page button, give its index as `next`."
        result.text, result.datasets = escape_indexes(text), [stored.id]
    return result


async def _pager_of(env: BrowserEnvironment, index: int) -> int | None:
    with suppress(ActionError):
        region = await env.element(index)
        if control := region.frame.handle(await region.run("pagerAfter")):
            await env.session.reserve_indexes()
            return env.index_of(control)
    return None
