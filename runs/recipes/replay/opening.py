"""What makes a run's context that of a replay."""

from contextlib import AsyncExitStack

from ....domain.errors import ConfigError
from ....domain.journal import RUN, DemoPort, PinnedRecipe
from ....domain.recipes import ReplayRequest, ReplayStopped
from ....domain.runs import Run
from ....llm.models import Models
from ....store.journal import Journal
from ...demo.site import serve_site


async def order_of(run: Run, journal: Journal, stack: AsyncExitStack) -> ReplayRequest | None:
    """None for a run that is no replay. The demo's site is served until the stack closes."""
    if run.request.recipe is None:
        return None
    if (entry := journal.get(PinnedRecipe)) is None:
        raise ReplayStopped("The run ended before its recipe was stored with it. Start it again.")
    order = ReplayRequest.model_validate(entry.request)
    if order.saved.demo:
        # The same port after a restart, since saved tabs point there.
        earlier = journal.get(DemoPort)
        port = await stack.enter_async_context(serve_site(earlier.port if earlier else 0))
        await journal.record(RUN, DemoPort(port=port))
        order.values["site"] = f"http://127.0.0.1:{port}"
    return order


def users_words(run: Run, order: ReplayRequest | None) -> str:
    """What may open a private host. The errand of a file that was imported may not."""
    if order is None or order.saved.own:
        return run.request.message
    return "\n".join(run.request.parameters.values())


def is_configured(models: Models) -> bool:
    try:
        models.require()
    except ConfigError:
        return False
    return True
