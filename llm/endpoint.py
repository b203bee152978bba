"""From settings to one model at one address, with the key that was given for that address."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from ..domain.errors import ConfigError
from ..domain.settings import Settings
from ..domain.settings.model import ModelChoice, ModelSettings, Price
from .dialect import Feature
from .local.server import Launch, is_installed
from .local.weights import locate
from .presets import LOCAL, PRESETS, Preset, preset_named

MAIN = "HANDIWORK_"
_UNKNOWN_CONTEXT = 32_000
# Hosted providers' chat models hold at least about this much.
_HOSTED_CONTEXT = 128_000
_SLOW_TIMEOUT = 1800
# A small model that repeats itself must be cut off well before that time-out.
_LOCAL_REPLY = 4096


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    key: str | None = field(repr=False)
    model: str | None
    """None where the server is to be asked."""
    is_hosted: bool
    """Whether it is a hosted provider's preset, whose models come and go."""
    temperature: float
    max_output_tokens: int | None
    """None where the user set no limit."""
    context_tokens: int
    context_is_set: bool
    """Whether the user gave that size, and so wants all of it used."""
    no_thinking: dict[str, Any]
    extra_body: dict[str, Any]
    avoid: frozenset[Feature]
    price: Price | None
    variables: dict[str, str]
    """By field of ModelChoice, the variable or the field that a person would change."""
    timeout: float
    is_slow: bool
    launch: Launch | None
    """For the provider `local`, this is the server to start. It has no `base_url` until then."""

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc.rpartition("@")[2] or "localhost"

    def redact(self, text: str) -> str:
        for secret in filter(None, (self.key, urlsplit(self.base_url).password)):
            text = text.replace(secret, "***")
        return text


def resolve(settings: Settings, choice: ModelChoice | None = None, prefix: str = MAIN) -> Endpoint:
    """The main endpoint, or `choice` completed from it. `prefix` starts the choice's variables."""
    main = settings.main_model()
    # Overrides made with model_copy are not validated.
    own = main if choice is None else ModelChoice.model_validate(choice)
    inherited = _inherited(main, own)
    chosen = own.model_copy(update=inherited)
    variables = {
        name: settings.place_of(name) or MAIN + name.upper()
        if prefix == MAIN or name in inherited
        else prefix + name.upper()
        for name in ModelChoice.model_fields
    }
    if not chosen.has_address:
        raise _no_model(settings, variables)
    preset, url = _address(chosen, variables)
    key, variables["api_key"] = _key(settings, chosen, preset, url, variables["api_key"])
    if not (chosen.model or (preset and preset.base_url) or preset is LOCAL):
        raise ConfigError(f"Set {variables['model']} to the name of a model at that endpoint.")
    context = own.context_tokens or settings.context_tokens
    model = chosen.model or (preset.model if preset else None)
    size = context or _context_of(preset, chosen.model, url)
    longest = own.max_output_tokens or settings.max_output_tokens
    is_slow = bool(preset and preset.is_slow)
    patient = is_slow and "model_timeout" not in settings.model_fields_set
    return Endpoint(
        base_url=url,
        key=key,
        model=model,
        is_hosted=bool(preset and preset.model and url),
        temperature=settings.temperature if own.temperature is None else own.temperature,
        max_output_tokens=longest or (_LOCAL_REPLY if preset is LOCAL else None),
        context_tokens=size,
        context_is_set=context is not None,
        no_thinking=preset.no_thinking if preset else {},
        extra_body=chosen.extra_body or {},
        avoid=preset.avoid if preset else frozenset(),
        price=chosen.price,
        variables=variables,
        timeout=_SLOW_TIMEOUT if patient else settings.model_timeout,
        is_slow=is_slow,
        launch=_launch(settings, model or "", size, variables) if preset is LOCAL else None,
    )


def keys_found(settings: ModelSettings) -> dict[str, str]:
    """Return the hosted providers whose key is in its usual variable, each with that variable."""
    return {
        name: variable
        for name, preset in PRESETS.items()
        for variable in reversed(preset.key_variables)
        if preset.model and getattr(settings, variable.lower())
    }


def _no_model(settings: ModelSettings, variables: dict[str, str]) -> ConfigError:
    for name, variable in keys_found(settings).items():
        return ConfigError(
            f"No model is configured, but {variable} holds a key. Set {variables['provider']} to "
            f"{name} to use it, or to local for a model on this computer."
        )
    return ConfigError(
        f"No model is configured. Set {variables['base_url']}, {variables['api_key']} and "
        f"{variables['model']} for any OpenAI-compatible endpoint, or {variables['provider']} "
        f"({', '.join(PRESETS)}) and {variables['api_key']}, in the environment or in a .env file. "
        "With no key, `scripts/start --local` or the provider local runs a model on this computer."
    )


def _launch(settings: Settings, model: str, context: int, variables: dict[str, str]) -> Launch:
    if not is_installed():
        raise ConfigError(
            "The provider local is not installed. Run `scripts/start --local`, or "
            "`pip install '.[local]'` in Handiwork's folder."
        )
    mirror = _tidy(settings.hf_endpoint) or None
    if mirror and not _origin(mirror):
        raise ConfigError("HF_ENDPOINT must be a URL like https://host.")
    return Launch(locate(model, settings.home, mirror, variables["model"]), context)


def _context_of(preset: Preset | None, model: str | None, url: str) -> int:
    if not (preset and preset.context_tokens):
        return _UNKNOWN_CONTEXT
    if model in (None, preset.model) or preset is LOCAL:
        return preset.context_tokens
    return _HOSTED_CONTEXT if _origin(url) == _origin(preset.base_url) else _UNKNOWN_CONTEXT


def _inherited(main: ModelChoice, own: ModelChoice) -> dict[str, Any]:
    """Only a choice at the main address shares its key, and only the same model its price."""
    elsewhere = own.provider not in (None, main.provider) or (
        own.has_address and _tidy(own.base_url) != _tidy(main.base_url)
    )
    if own is main or elsewhere:
        return {}
    names = ["provider", "base_url", "api_key", "model", "extra_body"]
    if own.model in (None, main.model):
        names.append("price")
    return {name: getattr(main, name) for name in names if getattr(own, name) is None}


def _tidy(url: str | None) -> str:
    return (url or "").strip().rstrip("/").removesuffix("/chat/completions")


def _address(choice: ModelChoice, variables: dict[str, str]) -> tuple[Preset | None, str]:
    names = ", ".join(PRESETS)
    preset = preset_named(choice.provider or "")
    if choice.provider and not preset:
        raise ConfigError(
            f"{variables['provider']} is {choice.provider!r}, which is none of {names}. "
            f"For any other OpenAI-compatible service, set {variables['base_url']} instead."
        )
    url = _tidy(choice.base_url) or (preset.base_url if preset else "")
    if preset is PRESETS["azure"]:
        url = _azure_address(url, variables)
    if preset is LOCAL:
        if url:
            raise ConfigError(
                f"The provider local starts a server of its own. Remove {variables['base_url']}, "
                f"or set {variables['provider']} to llama.cpp for a server that is running."
            )
        return preset, url
    if not _origin(url):
        raise ConfigError(f"{variables['base_url']} must be a URL like https://host/v1.")
    hosted = (p for p in PRESETS.values() if p.model and _origin(p.base_url) == _origin(url))
    return preset or next(hosted, None), url


def _azure_address(url: str, variables: dict[str, str]) -> str:
    """The portal shows a resource's address without the path of its OpenAI-compatible API."""
    if not _origin(url):
        raise ConfigError(
            f"Set {variables['base_url']} to https://RESOURCE.openai.azure.com, "
            f"and {variables['model']} to the name of a deployment there."
        )
    return url if urlsplit(url).path else f"{url}/openai/v1"


def _origin(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        port = parts.port or {"http": 80, "https": 443}.get(parts.scheme, 0)
    except ValueError:
        return None
    usable = parts.scheme in ("http", "https") and url.isprintable() and " " not in url
    return (parts.scheme, parts.hostname, port) if usable and parts.hostname else None


def _key(
    settings: ModelSettings, choice: ModelChoice, preset: Preset | None, url: str, variable: str
) -> tuple[str | None, str]:
    """The key and the variable that it came from."""
    if preset is LOCAL:
        return None, variable
    official = preset is not None and _origin(url) == _origin(preset.base_url)
    sources = {variable: choice.api_key}
    if preset and (official or settings.vouches_for(choice)):
        sources |= {name: getattr(settings, name.lower()) for name in preset.key_variables}
    for name, secret in sources.items():
        if secret and (key := secret.get_secret_value().strip()):
            if not (key.isascii() and key.isprintable()):
                raise ConfigError(f"{name} holds characters that no key has. Paste it again.")
            return key, name
    if preset and preset.model and official:
        raise ConfigError(f"{preset.base_url} needs a key. Set {' or '.join(sources)}.")
    return None, variable
