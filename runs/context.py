"""Builds a run's context. The embedded runner and Studio both start here."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from ..domain.journal import Trusted
from ..domain.language import language_of
from ..domain.recipes import ReplayRequest
from ..domain.runs import Run
from ..domain.settings import Settings
from ..domain.settings.connectors import connector_secrets
from ..nodes.agents import REACT_AGENTS, Equipment, on_offer
from ..nodes.cards import CardKeeper
from ..nodes.context import RunContext
from ..store.journal import Journal
from ..store.workspace import Workspace
from ..tools.action import Action
from ..tools.browser.toolkit import BrowserToolkit
from ..tools.knowledge.actions import knowledge_actions
from ..tools.mcp import McpServers
from ..tools.net.guard import Guard
from ..tools.render.pdf import printer_for
from ..tools.scope import Scope
from ..tools.secrets import load_secrets
from .decider import ModelDecider
from .demo.site import LASTING_PATH
from .recipes.opening import NoModel, is_configured, pinned_request, users_words
from .recipes.report import afterword
from .services import Services

log = logging.getLogger(__name__)


@asynccontextmanager
async def open_context(services: Services, run: Run) -> AsyncIterator[RunContext]:
    """Nothing costly starts until a node uses it."""
    async with AsyncExitStack() as stack:
        context = services.live[run.id] = await _build(services, run, stack)
        stack.callback(services.live.pop, run.id, None)
        yield context


async def _build(services: Services, run: Run, stack: AsyncExitStack) -> RunContext:
    store, request = services.store, run.request
    journal = Journal(store, run.id)
    await journal.load(run.attempt)
    replay = await pinned_request(run, journal, stack)
    profile = await services.profiles.get(request.ai_agent_id)
    settings = _for_run(services.settings_for(profile), run, replay)
    secrets = await load_secrets(store, settings)
    for value in connector_secrets(settings):
        secrets.hide(value)
    guard = Guard(settings, users_words(run, replay))
    for said in journal.all(Trusted):
        guard.trust(said.text)

    workspace = Workspace(
        store, request.session_id, run.id, _as_stored(secrets.mask, settings, replay)
    )
    # Otherwise an old owner, on closing, would save its tabs over those of the new one.
    workspace.state.writable = journal.is_latest
    workspace.may_save_logins = journal.has_no_successor

    async def warn(text: str) -> None:
        await context.warn(text, 1)

    models = services.models_for(profile)
    has_model = not replay or (is_configured(models) and not replay.saved.demo)
    model = ModelDecider(models, journal, settings, warn) if has_model else NoModel()
    if replay and profile.solo:  # A recipe has tasks, even one that an agent recorded alone.
        profile = profile.model_copy(update={"solo": None, "agents": [profile.solo]})
    scope = Scope(
        settings=settings,
        workspace=workspace,
        decider=CardKeeper(model, journal),
        guard=guard,
        secrets=secrets,
        goal=request.message,
        language=language_of(request.message),
        replay=replay,
        has_model=has_model,
    )
    servers = McpServers(settings, [*request.called_by, run.id])
    browser = BrowserToolkit(services.chromium, scope)

    async def extra_actions() -> Sequence[Action]:
        return [
            *await servers.actions(),
            *knowledge_actions(store, settings, profile.knowledge),
            *services.actions,
        ]

    printer = printer_for(services.chromium, guard)
    equipment = Equipment(scope, browser, printer, extra_actions)
    offered = on_offer(profile, settings)
    toolkits = {n: a.toolkit(equipment) for n, a in REACT_AGENTS.items() if n in offered}
    stack.push_async_callback(_quietly, servers.aclose)
    for toolkit in dict.fromkeys((browser, *toolkits.values())):
        stack.push_async_callback(_quietly, toolkit.close)
    context = RunContext(
        run=run,
        profile=profile,
        scope=scope,
        journal=journal,
        toolkits=toolkits,
        printer=printer,
        problems=lambda: [
            p for part in (servers, *toolkits.values()) for p in getattr(part, "problems", ())
        ],
        connected=[
            f"the MCP server {name}" for name, s in settings.mcp_servers.items() if not s.disabled
        ]
        + [f"the knowledge base {name}" for name in profile.knowledge]
        + [f"the action {action.name}" for action in services.actions],
    )
    if replay:
        context.afterword = partial(afterword, context)
    return context


def _as_stored(
    mask: Callable[[str], str], settings: Settings, replay: ReplayRequest | None
) -> Callable[[str], str]:
    """The demo's site closes with its run, so what is stored names the server's copy of it."""
    if not (replay and replay.saved.demo):
        return mask
    site, copy = replay.values["site"], settings.link_base + LASTING_PATH
    return lambda text: mask(text).replace(f"{site}/", f"{copy}/")


def _for_run(settings: Settings, run: Run, replay: ReplayRequest | None) -> Settings:
    changes: dict[str, object] = {}
    if run.request.time_zone:
        changes["timezone"] = run.request.time_zone
    if run.request.browser_profile:
        changes["browser_profile"] = run.request.browser_profile
    if replay and replay.saved.demo:
        site = replay.values["site"].removeprefix("http://")
        changes["allow_hosts"] = [*settings.allow_hosts, site]
    return settings.model_copy(update=changes)


async def _quietly(close: Callable[[], Awaitable[None]]) -> None:
    """Trouble in tidying up must not change how a run ended."""
    try:
        await close()
    except Exception:
        log.exception("Could not release a run's resources")
