"""`web_search` for the browser agent: a search service, or else a search engine's own page."""

from ....domain.actions import ActionResult
from ....domain.errors import ActionError
from ...action import action
from ...search import search_web
from ..environment import BrowserEnvironment


@action(effect="opens", uses_a_service=True)
async def web_search(env: BrowserEnvironment, query: str) -> ActionResult:
    if not query.strip():
        raise ActionError("The query is empty.")
    try:
        return await search_web(env.scope, query)
    except ActionError as error:
        if "browser" not in (env.scope.settings.search_engines or ["browser"]):
            raise
        failure = str(error)
    url = env.scope.settings.search_page_url(" ".join(env.scope.secrets.mask(query).split()))
    try:
        result = await env.navigate(url)
    except ActionError as error:
        raise ActionError(f"{failure} Nor did the search page open: {error}") from None
    result.error |= (await env.tab()).status >= 400
    lead = f"{failure} The search page failed too." if result.error else "Opened a search page."
    result.text = f"{lead} {result.text}"
    return result
