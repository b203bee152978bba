"""These functions make a run's context that of a replay."""

from contextlib import AsyncExitStack

from ...domain.errors import ConfigError
from ...domain.journal import RUN, DemoPort, PinnedRecipe
from ...domain.recipes import ReplayRequest, ReplayStopped
from ...domain.runs import Run
from ...domain.usage import Role
from ...llm.models import Models
from ...llm.question import Question, T
from ...store.journal import Journal
from ..demo.site import serve_site

_ROOM_WITHOUT_A_MODEL = 12_000


class NoModel:
    """This stands where the model would in a replay that has none."""

    def room(self, role: Role) -> int:
        return _ROOM_WITHOUT_A_MODEL

    async def decide(self, question: Question[T]) -> T:
        raise ReplayStopped(
            "This part of the replay needs a model. Connect one and resume the run."
        )


async def pinned_request(run: Run, journal: Journal, stack: AsyncExitStack) -> ReplayRequest | None:
    """Return None for a run that is no replay. The demo's site is served until the stack closes."""
    if run.request.recipe is None:
        return None
    if (entry := journal.get(PinnedRecipe)) is None:
        raise ReplayStopped("The run ended before its recipe was stored with it. Start it again.")
    replay = ReplayRequest.model_validate(entry.request)
    if replay.saved.demo:
        # The same port after a restart, since saved tabs point there.
        earlier = journal.get(DemoPort)
        port = await stack.enter_async_context(serve_site(earlier.port if earlier else 0))
        await journal.record(RUN, DemoPort(port=port))
        replay.values["site"] = f"http://127.0.0.1:{port}"
    return replay


def users_words(run: Run, replay: ReplayRequest | None) -> str:
    """Return the words that may open a private host. An imported errand is not among them."""
    if replay is None or replay.saved.own:
        return run.request.message
    return "\n".join(run.request.parameters.values())


def is_configured(models: Models) -> bool:
    try:
        models.require()
    except ConfigError:
        return False
    return True
