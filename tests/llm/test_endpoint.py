from pathlib import Path

import pytest
from pydantic import SecretStr

from handiwork.domain.errors import ConfigError
from handiwork.domain.settings import Settings
from handiwork.llm.endpoint import resolve
from handiwork.llm.models import Models
from handiwork.llm.presets import PRESETS

OTHER = "https://other.example/v1"


@pytest.mark.parametrize(
    ("name", "variable"), [(n, v) for n, preset in PRESETS.items() for v in preset.key_variables]
)
def test_a_usual_key_variable_works_in_dotenv(name, variable):
    Path(".env").write_text(f"HANDIWORK_PROVIDER={name}\n{variable}=k1\n", encoding="utf-8")
    own = {} if PRESETS[name].base_url else {"base_url": OTHER, "model": "m"}
    endpoint = resolve(Settings(**own))
    assert (endpoint.base_url, endpoint.key) == (PRESETS[name].base_url or OTHER, "k1")
    assert endpoint.variables["api_key"] == variable


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ({}, "HANDIWORK_BASE_URL, HANDIWORK_API_KEY and HANDIWORK_MODEL.*HANDIWORK_PROVIDER"),
        ({"provider": "deepseek"}, "HANDIWORK_API_KEY or DEEPSEEK_API_KEY"),
        ({"provider": "deepsick"}, "none of deepseek, ark"),
        ({"base_url": OTHER}, "Set HANDIWORK_MODEL"),
        ({"base_url": "localhost:8000", "model": "m"}, "HANDIWORK_BASE_URL must be a URL"),
        ({"provider": "qwen", "api_key": "我的密钥"}, "HANDIWORK_API_KEY holds characters"),
        ({"provider": "vllm", "fallback": {"provider": "qwen"}}, "HANDIWORK_FALLBACK__API_KEY"),
    ],
)
def test_what_is_missing_is_named(given, advice):
    with pytest.raises(ConfigError, match=advice):
        Models(Settings(**given)).require()


def test_a_providers_own_url_brings_its_preset_and_key(monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", " k1\n")
    endpoint = resolve(Settings(base_url="https://api.deepseek.com/v1/chat/completions/"))
    assert (endpoint.base_url, endpoint.key) == ("https://api.deepseek.com/v1", "k1")
    assert endpoint.no_thinking


def test_a_role_shares_the_key_only_at_the_same_address_and_the_price_only_for_the_same_model():
    settings = Settings(provider="qwen", api_key="k1", price={"input": 1, "output": 2})
    same, cheaper = resolve(settings, {"temperature": 0}), resolve(settings, {"model": "small"})
    assert (same.key, same.temperature, same.price) == ("k1", 0, settings.price)
    assert (cheaper.key, cheaper.model, cheaper.price) == ("k1", "small", None)
    assert resolve(settings, {"base_url": OTHER, "model": "m"}).key is None
    assert resolve(settings, {"provider": "ollama"}).key is None


def test_an_override_of_the_address_takes_no_key_along(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "usual")
    own = {"model": "m", "api_key": "k2"}
    settings = Settings(provider="openai", api_key="k1", roles={"planner": own}, embeddings=own)
    for update in ({"base_url": OTHER}, {"base_url": OTHER, "provider": "openai"}):
        moved = settings.model_copy(update={**update, "model": "m"})
        assert resolve(moved).key is None and moved.roles == {}
        embeddings = resolve(moved, moved.embeddings)
        assert (embeddings.host, embeddings.key) == ("api.openai.com", "k2")
    assert resolve(settings, {"provider": "openai", "base_url": OTHER}).key is None


def test_overrides_keep_or_bring_a_key():
    settings = Settings(provider="qwen", api_key="k1", model="qwen-max")
    assert resolve(settings.model_copy(update={"model": "small"})).key == "k1"
    moved = resolve(settings.model_copy(update={"provider": "ark", "api_key": SecretStr("k2")}))
    assert (moved.key, moved.model) == ("k2", PRESETS["ark"].model)
