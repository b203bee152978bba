"""Which model to ask, and how."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, SecretStr

from ..usage import Role, Usage


class Price(BaseModel):
    """Per million tokens, in any one currency."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(default=None, ge=0)

    def of(self, usage: Usage) -> float:
        """Unless told otherwise, a cache write costs a quarter more, as at OpenAI and Anthropic."""
        cached = self.input if self.cached is None else self.cached
        write = self.input * 1.25 if self.cache_write is None else self.cache_write
        plain = usage.prompt_tokens - usage.cached_tokens - usage.cache_write_tokens
        read = plain * self.input + usage.cached_tokens * cached + usage.cache_write_tokens * write
        return (read + usage.completion_tokens * self.output) / 1_000_000


class ModelChoice(BaseModel):
    """A model for one purpose. Without a provider or base URL, it is at the main endpoint."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    provider: str | None = None
    base_url: str | None = None
    api_key: SecretStr | None = None
    model: str | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    max_output_tokens: int | None = Field(default=None, ge=64)
    context_tokens: int | None = Field(default=None, ge=4096)
    extra_body: dict[str, Any] | None = None
    price: Price | None = None

    @property
    def has_address(self) -> bool:
        return bool(self.provider or self.base_url)


def _usual(variable: str) -> Any:
    """A provider's own variable, which has no HANDIWORK_ prefix."""
    return Field(default=None, validation_alias=variable)


class ModelSettings(BaseModel):
    provider: str | None = None
    base_url: str | None = None
    api_key: SecretStr | None = None
    model: str | None = None
    temperature: float = Field(default=0.2, ge=0, le=2)
    max_output_tokens: int | None = Field(default=None, ge=64)
    context_tokens: int | None = Field(default=None, ge=4096)
    extra_body: dict[str, Any] | None = None
    price: Price | None = None

    roles: dict[Role, ModelChoice] = {}
    fallback: ModelChoice | None = None
    embeddings: ModelChoice | None = None

    model_timeout: float = Field(default=120, gt=0)
    model_retries: int = Field(default=4, ge=0, le=20)
    tiktoken: bool = True

    deepseek_api_key: SecretStr | None = _usual("deepseek_api_key")
    ark_api_key: SecretStr | None = _usual("ark_api_key")
    volces_api_key: SecretStr | None = _usual("volces_api_key")
    dashscope_api_key: SecretStr | None = _usual("dashscope_api_key")
    qwen_api_key: SecretStr | None = _usual("qwen_api_key")
    openai_api_key: SecretStr | None = _usual("openai_api_key")
    gemini_api_key: SecretStr | None = _usual("gemini_api_key")
    google_api_key: SecretStr | None = _usual("google_api_key")
    anthropic_api_key: SecretStr | None = _usual("anthropic_api_key")
    openrouter_api_key: SecretStr | None = _usual("openrouter_api_key")
    moonshot_api_key: SecretStr | None = _usual("moonshot_api_key")
    kimi_api_key: SecretStr | None = _usual("kimi_api_key")
    zhipuai_api_key: SecretStr | None = _usual("zhipuai_api_key")
    zhipu_api_key: SecretStr | None = _usual("zhipu_api_key")
    azure_openai_api_key: SecretStr | None = _usual("azure_openai_api_key")
    lm_studio_api_key: SecretStr | None = _usual("lm_studio_api_key")
    ollama_api_key: SecretStr | None = _usual("ollama_api_key")
    vllm_api_key: SecretStr | None = _usual("vllm_api_key")
    llama_api_key: SecretStr | None = _usual("llama_api_key")
    hf_endpoint: str | None = _usual("hf_endpoint")

    _own_addresses: set[tuple[str | None, str | None]] = PrivateAttr(default_factory=set)
    _places: dict[str, str] = PrivateAttr(default_factory=dict)

    def model_post_init(self, context: Any, /) -> None:
        super().model_post_init(context)
        choices = (self, self.fallback, self.embeddings, *self.roles.values())
        self._own_addresses = {(c.provider, c.base_url) for c in choices if c}

    def vouches_for(self, choice: ModelChoice) -> bool:
        """Whether the operator paired this provider and URL, and not an override made later."""
        return (choice.provider, choice.base_url) in self._own_addresses

    def place_of(self, name: str) -> str | None:
        """Say where a person changes this setting, unless that is its variable."""
        return self._places.get(name)

    def set_in(self, places: Mapping[str, str]) -> Self:
        """Return a copy that knows where these settings came from, for the advice in errors."""
        copy = self.model_copy()
        copy._places = {**self._places, **places}
        return copy

    def main_model(self) -> ModelChoice:
        return ModelChoice(**{name: getattr(self, name) for name in ModelChoice.model_fields})

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """A copy that points at another endpoint leaves behind what was given for this one."""
        update = dict(update or {})
        if any(update.get(n) not in (None, getattr(self, n)) for n in ("provider", "base_url")):
            # A preset brings its own model; a bare URL has no other name to go by.
            model = None if update.get("provider") else self.model
            update = {**self._without_endpoint(), "model": model, **update}
        elif update.get("model", self.model) != self.model:
            update = {"price": None, **update}
        return super().model_copy(update=update, deep=deep)

    def _without_endpoint(self) -> dict[str, Any]:
        def pinned(given: ModelChoice | None) -> ModelChoice | None:
            choice = given and ModelChoice.model_validate(given)
            if choice is None or choice.has_address:
                return choice
            address = {"provider": self.provider, "base_url": self.base_url}
            here = choice.model_copy(update={**address, "api_key": choice.api_key or self.api_key})
            return here if here.has_address else None

        roles = {r: c for r, c in self.roles.items() if ModelChoice.model_validate(c).has_address}
        cleared = dict.fromkeys(("provider", "base_url", "api_key", "extra_body", "price"))
        return {
            **cleared,
            "roles": roles,
            "fallback": pinned(self.fallback),
            "embeddings": pinned(self.embeddings),
        }
