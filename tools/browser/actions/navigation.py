"""Going to pages, and between tabs."""

import re
from contextlib import suppress

from ....domain.actions import ActionResult
from ....domain.errors import ActionError
from ...action import action
from ..environment import BrowserEnvironment
from ..spent import Cause
from . import risks


@action(effect="opens", risk=risks.of_opening)
async def go_to_url(env: BrowserEnvironment, url: str) -> ActionResult:
    return await env.navigate(_complete(url))


@action(effect="opens", uses_tabs=True, needs="tab", risk=risks.of_opening)
async def open_tab(env: BrowserEnvironment, url: str) -> ActionResult:
    return await env.navigate(_complete(url), new_tab=True)


def _complete(url: str) -> str:
    """As an address bar would: `example.com` is HTTPS, and `localhost:3000` plain HTTP."""
    url = url.strip()
    if re.match(r"(localhost|[\d.]+|[\w.-]+(?=:\d))(:\d+)?([/?#]|$)", url):
        return f"http://{url}"
    return f"https://{url}" if re.match(r"[\w-]+(\.[\w-]+)+([/?#]|$)", url) else url


def _may_repeat_a_write(env: BrowserEnvironment, url: str) -> bool:
    return env.session.spent.use_of(url) in ("acted", "may_act")


@action(effect="returns", needs="page")
async def go_back(env: BrowserEnvironment) -> ActionResult:
    history = await (await env.tab()).link.send("Page.getNavigationHistory")
    entries = history["entries"][: history["currentIndex"]]
    earlier = [entry for entry in entries if not _may_repeat_a_write(env, entry["url"])]
    if not earlier or earlier[-1]["url"] == "about:blank":
        raise ActionError("This tab has no earlier page.")
    result = await env.act(
        lambda tab: tab.leave("Page.navigateToHistoryEntry", entryId=earlier[-1]["id"]),
        "Went back." if earlier[-1] is entries[-1] else "Went back, past the reply to a form.",
    )
    result.changed = True
    return result


@action(reads_only=True, needs="tab")
async def reload(env: BrowserEnvironment) -> ActionResult:
    await env.keeper.restore()
    if (tab := env.tabs.current) and tab.crashed:
        await env.keeper.replace(tab)
        return ActionResult(text="Opened the crashed tab again.", changed=True)
    tab = await env.tab()
    if tab.posted or _may_repeat_a_write(env, tab.url):
        raise ActionError(
            "This page is the reply to a form or a link that acts. Reloading would send the form "
            "again. Use go_back, or open another address."
        )
    if env.tabs.cause.restoring:  # Until it ends, a page's saved copy can ask for nothing.
        env.tabs.cause = Cause()
    if not tab.seen_loading:
        return await env.navigate(tab.url.partition("#")[0])
    return await env.act(lambda tab: tab.leave("Page.reload"), "Reloaded.")


@action(reads_only=True, uses_tabs=True, among={"tab": "tab"})
async def switch_tab(env: BrowserEnvironment, tab: int) -> ActionResult:
    await env.keeper.restore()
    chosen = env.tabs.get(tab)
    env.tabs.switch(chosen)
    with suppress(ActionError):
        await chosen.link.send("Page.bringToFront")
    return ActionResult(text=f"Switched to tab {tab}.", changed=True)


@action(uses_tabs=True, among={"tab": "tab"})
async def close_tab(env: BrowserEnvironment, tab: int) -> ActionResult:
    await env.keeper.restore()
    await env.tabs.close(env.tabs.get(tab))
    return ActionResult(text=f"Closed tab {tab}.", changed=True)
