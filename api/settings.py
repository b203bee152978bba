"""Settings and secrets that can be changed while the server runs. Keys never come out."""

from contextlib import suppress
from typing import Literal
from urllib.parse import urlsplit

from fastapi import APIRouter
from pydantic import Field

from ..domain.errors import ConfigError, InvalidInput
from ..domain.preferences import Preferences
from ..domain.runs import Wire
from ..domain.settings import Settings
from ..domain.settings.model import Price
from ..llm.endpoint import keys_found, resolve
from ..llm.local.server import is_installed, status_of
from ..llm.models import Models
from ..llm.presets import LOCAL_GIGABYTES, PRESETS
from ..runs.preferences import Configuration, as_typed, fixed_by_operator
from ..tools.mcp import McpServers
from .deps import AppEngine
from .wording import Worded

router = APIRouter(prefix="/api/v1", tags=["settings"])

_CHECK_SECONDS = 45
_SLOW_CHECK_SECONDS = 300


class Provider(Wire):
    id: str
    base_url: str
    model: str | None = Field(description="Null for a server of your own, which needs no key.")
    key_found_in: str | None = Field(description="The server's variable that holds its key.")


class LocalModel(Wire):
    installed: bool
    gigabytes: float = Field(description="The size of the default model's download.")
    stage: Literal["downloading", "loading", "ready", "failed"] | None = Field(
        default=None, description="Null unless this process has started the model in force."
    )
    done: int = Field(default=0, description="Bytes downloaded, out of `total`.")
    total: int = 0
    error: str | None = None


class SavedModelView(Wire):
    provider: str | None
    base_url: str | None
    model: str | None
    context_tokens: int | None
    price: Price | None
    has_key: bool


class ModelInForce(Wire):
    host: str
    model: str | None


class McpServerView(Wire):
    name: str
    host: str | None = Field(description="Null for a command on the server's machine.")
    saved: bool
    fixed: bool = Field(description="The operator has set a server of this name, which wins.")


class SettingsView(Wire):
    in_force: ModelInForce | None = Field(description="Null while no usable model is set.")
    model: SavedModelView | None
    mcp_servers: list[McpServerView]
    location: str | None
    fixed: list[str] = Field(description="Variables that the operator has set, which win.")
    providers: list[Provider]
    local: LocalModel
    needs_sign_in: bool


class Findings(Wire):
    findings: list[str]


class SecretView(Wire):
    name: str
    domain: str


class NewSecret(Wire):
    domain: str = Field(max_length=2000)
    value: str = Field(max_length=10_000, repr=False)


@router.get("/settings")
async def get_settings(engine: AppEngine, worded: Worded) -> SettingsView:
    return _view(await engine.configuration(), worded)


@router.patch("/settings")
async def change_settings(change: Preferences, engine: AppEngine, worded: Worded) -> SettingsView:
    """The next run uses them, in every process on this database."""
    if change.model:
        _require_model(change, await engine.preview_preferences(change))
    await engine.save_preferences(change)
    with suppress(ConfigError):
        if change.model and resolve(engine.settings).launch:
            await engine.warm_up()  # The download begins now, and not with the first errand.
    return _view(await engine.configuration(), worded)


@router.post("/settings/check")
async def check_settings(change: Preferences, engine: AppEngine, worded: Worded) -> Findings:
    """Try a change's own model and MCP servers, also where the operator's win, and save nothing."""
    settings = await engine.preview_preferences(change)
    given, saved, _ = await engine.configuration()
    findings = []
    if change.model and (model := saved.changed(change).model):
        typed = as_typed(given, model)
        _require_model(change, typed)
        findings.append(await _try_model(typed))
    for name in [name for name, server in change.mcp_servers.items() if server]:
        if name in given.mcp_servers:
            raise InvalidInput("mcpServers", f"the operator has set {name!r}: choose another name")
        findings.append(await _try_server(settings, name))
    return Findings(findings=[*map(worded, findings)])


@router.get("/secrets")
async def get_secrets(engine: AppEngine) -> list[SecretView]:
    found = await engine.logins.secrets()
    return [SecretView(name=name, domain=domain) for name, domain in found.items()]


@router.put("/secrets/{name}", status_code=204)
async def put_secret(name: str, secret: NewSecret, engine: AppEngine) -> None:
    await engine.logins.add_secret(name, secret.domain, secret.value)


@router.delete("/secrets/{name}", status_code=204)
async def delete_secret(name: str, engine: AppEngine) -> None:
    await engine.logins.remove_secret(name)


def _require_model(change: Preferences, settings: Settings) -> None:
    if change.model and not any(change.model.address):
        raise InvalidInput("model", "give a `provider` or a `baseUrl`")
    resolve(settings)


async def _try_model(settings: Settings) -> str:
    endpoint = resolve(settings)
    seconds = min(endpoint.timeout, _SLOW_CHECK_SECONDS if endpoint.is_slow else _CHECK_SECONDS)
    impatient = {"model_retries": 0, "model_timeout": seconds}
    models = Models(settings.model_copy(update=impatient))
    try:
        return await models.check()
    finally:
        await models.aclose()


async def _try_server(settings: Settings, name: str) -> str:
    servers = McpServers(settings)
    try:
        return f"{name}: {len(await servers.connections[name].list_tools())} tools"
    finally:
        await servers.aclose()


def _view(configuration: Configuration, worded: Worded) -> SettingsView:
    given, saved, settings = configuration
    try:
        endpoint = resolve(settings)
        in_force = ModelInForce(host=endpoint.host, model=endpoint.model)
        status = endpoint.launch and status_of(endpoint.launch)
    except ConfigError:
        in_force = status = None
    local = LocalModel(installed=is_installed(), gigabytes=LOCAL_GIGABYTES)
    if status:
        progress = {"stage": status.stage, "done": status.done, "total": status.total}
        local = local.model_copy(update={**progress, "error": worded(status.error) or None})
    keys = keys_found(settings)
    model = saved.model and SavedModelView(**dict(saved.model), has_key=bool(saved.model.api_key))
    return SettingsView(
        in_force=in_force,
        model=model,
        mcp_servers=[
            McpServerView(
                name=name,
                host=server.url and urlsplit(server.url).netloc.rpartition("@")[2],
                saved=name in saved.mcp_servers,
                fixed=name in given.mcp_servers,
            )
            for name, server in settings.mcp_servers.items()
        ],
        location=settings.location,
        fixed=sorted(f"HANDIWORK_{name.upper()}" for name in fixed_by_operator(given)),
        providers=[
            Provider(id=n, base_url=p.base_url, model=p.model, key_found_in=keys.get(n))
            for n, p in PRESETS.items()
        ],
        local=local,
        needs_sign_in=settings.token is not None,
    )
