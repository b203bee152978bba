"""What is known about each provider beforehand. The ladder finds out the rest."""

from dataclasses import dataclass, field, replace
from typing import Any

from .dialect import Feature


@dataclass(frozen=True)
class Preset:
    base_url: str
    """Empty where each customer has an address of their own."""
    key_variables: tuple[str, ...]
    model: str | None = None
    """None for a server of the user's own, which is asked what it serves and needs no key."""
    no_thinking: dict[str, Any] = field(default_factory=dict)
    """Thinking slows every step, and most providers refuse a forced tool while it is on."""
    avoid: frozenset[Feature] = frozenset()
    context_tokens: int | None = None
    """The context size of the default model."""
    is_slow: bool = False
    """Whether it often runs on a CPU, where one long prompt can take a quarter of an hour."""


_NO_TOOLS = frozenset({Feature.FORCED_TOOL, Feature.TOOLS})
_DISABLED = {"thinking": {"type": "disabled"}}
_NO_EFFORT = {"reasoning_effort": "none"}
_BY_TEMPLATE = {"chat_template_kwargs": {"enable_thinking": False}}

COMMON_SWITCHES = _NO_EFFORT | _BY_TEMPLATE
"""What turns thinking off on most servers that people run themselves."""

# Unlike its hybrid successors, this model lets llama.cpp reuse any prefix of an earlier prompt.
LOCAL = Preset(
    "",
    (),
    "unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M",
    _BY_TEMPLATE,
    _NO_TOOLS | {Feature.IMAGES},
    context_tokens=16_384,
    is_slow=True,
)
LOCAL_GIGABYTES = 2.5
"""The size of that model's download."""

_QWEN = Preset(
    "https://dashscope.aliyuncs.com/compatible-mode/v1",
    ("DASHSCOPE_API_KEY", "QWEN_API_KEY"),
    "qwen3.7-plus",
    {"enable_thinking": False},
    context_tokens=991_808,
)

PRESETS = {
    "deepseek": Preset(
        "https://api.deepseek.com",
        ("DEEPSEEK_API_KEY",),
        "deepseek-flash",
        _DISABLED,
        frozenset({Feature.JSON_SCHEMA}),
        context_tokens=1_000_000,
    ),
    "ark": Preset(
        "https://ark.cn-beijing.volces.com/api/v3",
        ("ARK_API_KEY", "VOLCES_API_KEY"),
        "doubao-seed-2-1-lite-260915",
        _DISABLED,
        context_tokens=1_024_000,
    ),
    "qwen": _QWEN,
    "qwen-intl": replace(_QWEN, base_url="https://dashscope-intl.aliyuncs.com/compatible-mode/v1"),
    "kimi": Preset(
        "https://api.moonshot.cn/v1",
        ("MOONSHOT_API_KEY", "KIMI_API_KEY"),
        "kimi-k2.6",
        _DISABLED,
        frozenset({Feature.TEMPERATURE}),
        context_tokens=262_144,
    ),
    "zhipu": Preset(
        "https://open.bigmodel.cn/api/paas/v4",
        ("ZHIPUAI_API_KEY", "ZHIPU_API_KEY"),
        "glm-5.3-flash",
        {"reasoning_effort": "low"},  # Its thinking cannot be turned off.
        frozenset({Feature.FORCED_TOOL}),
        context_tokens=1_048_576,
    ),
    "openai": Preset(
        "https://api.openai.com/v1",
        ("OPENAI_API_KEY",),
        "gpt-5.4-mini",
        _NO_EFFORT,
        frozenset({Feature.MAX_TOKENS}),
        context_tokens=272_000,
    ),
    "azure": Preset(
        "", ("AZURE_OPENAI_API_KEY",), None, _NO_EFFORT, frozenset({Feature.MAX_TOKENS})
    ),
    "anthropic": Preset(
        "https://api.anthropic.com/v1",
        ("ANTHROPIC_API_KEY",),
        "claude-haiku-5-5",
        _DISABLED,
        frozenset({Feature.TEMPERATURE, Feature.JSON_SCHEMA, Feature.JSON_OBJECT}),
        context_tokens=1_000_000,
    ),
    "gemini": Preset(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        "gemini-flash-latest",
        {"reasoning_effort": "low"},  # The newest models take neither "none" nor "minimal".
        context_tokens=1_048_576,
    ),
    "openrouter": Preset(
        "https://openrouter.ai/api/v1",
        ("OPENROUTER_API_KEY",),
        "deepseek/deepseek-v4-flash",
        {"reasoning": {"effort": "none"}},
        context_tokens=1_048_576,
    ),
    "local": LOCAL,
    "ollama": Preset(
        "http://localhost:11434/v1", ("OLLAMA_API_KEY",), None, _NO_EFFORT, _NO_TOOLS, is_slow=True
    ),
    "vllm": Preset(
        "http://localhost:8000/v1",
        ("VLLM_API_KEY",),
        None,
        _BY_TEMPLATE,
        frozenset({Feature.AUTO_TOOL}),
    ),
    "llama.cpp": Preset(
        "http://localhost:8080/v1", ("LLAMA_API_KEY",), None, _BY_TEMPLATE, _NO_TOOLS, is_slow=True
    ),
    "lmstudio": Preset(
        "http://localhost:1234/v1",
        ("LM_STUDIO_API_KEY",),
        None,
        _NO_EFFORT,
        _NO_TOOLS | {Feature.JSON_OBJECT},
        is_slow=True,
    ),
}

_ALIASES = {
    "volcengine": "ark",
    "volces": "ark",
    "doubao": "ark",
    "dashscope": "qwen",
    "dashscope-intl": "qwen-intl",
    "moonshot": "kimi",
    "glm": "zhipu",
    "zhipuai": "zhipu",
    "claude": "anthropic",
    "azure-openai": "azure",
    "google": "gemini",
    "lm-studio": "lmstudio",
    "lm_studio": "lmstudio",
    "lm studio": "lmstudio",
    "llamacpp": "llama.cpp",
    "llama-cpp": "llama.cpp",
    "llama_cpp": "llama.cpp",
}


def preset_named(name: str) -> Preset | None:
    name = name.strip().lower()
    return PRESETS.get(_ALIASES.get(name, name))
