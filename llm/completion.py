"""A chat completion as it came, whole or in chunks, with nothing parsed or mended."""

import json
from dataclasses import dataclass, field
from typing import Any

from ..domain.usage import Usage
from .tokens import count_tokens

# Gemini says `content_filter: PROHIBITED_CONTENT`, or its own word alone.
_FILTERED = {
    *("content_filter", "sensitive", "refusal"),
    *("safety", "prohibited_content", "blocklist", "spii", "recitation"),
}
_LOOP_CHARACTERS = 2000


@dataclass
class ToolCall:
    name: str = ""
    arguments: str = ""


@dataclass
class Completion:
    text: str = ""
    reasoning: str = ""
    refusal: str = ""
    calls: dict[int, ToolCall] = field(default_factory=dict)
    finish_reason: str | None = None
    usage: dict[str, Any] = field(default_factory=dict)
    abandoned: bool = False
    """The rest of its stream is not waited for."""

    def add(self, chunk: dict[str, Any]) -> None:
        self.usage = chunk.get("usage") or self.usage
        for choice in (chunk.get("choices") or [])[:1]:
            self.finish_reason = choice.get("finish_reason") or self.finish_reason
            message = choice.get("delta") or choice.get("message") or {}
            self.text += _text_of(message.get("content"))
            self.refusal += _text_of(message.get("refusal"))
            self.reasoning += _text_of(message.get("reasoning_content") or message.get("reasoning"))
            for position, part in enumerate(message.get("tool_calls") or []):
                call = self.calls.setdefault(part.get("index") or position, ToolCall())
                function = part.get("function") or {}
                call.name = function.get("name") or call.name
                piece = function.get("arguments")
                if piece is not None:
                    call.arguments += piece if isinstance(piece, str) else json.dumps(piece)

    def arguments_for(self, tool: str) -> str | None:
        """Those of the first call of that tool, or else of the first call."""
        calls = sorted(self.calls.values(), key=lambda call: call.name != tool)
        return calls[0].arguments if calls else None

    @property
    def written(self) -> str:
        return self.reasoning + self.text + "".join(c.arguments for c in self.calls.values())

    @property
    def is_looping(self) -> bool:
        """Whether the end of a long text is one passage, three times or more and nothing else."""
        end = self.text[-_LOOP_CHARACTERS:]
        period = end.find(end[: _LOOP_CHARACTERS * 2 // 3], 1)
        return len(end) == _LOOP_CHARACTERS and period > 0 and end[period:] == end[:-period]

    @property
    def was_filtered(self) -> bool:
        return bool(self.refusal or self._endings & _FILTERED) and not self.was_malformed

    @property
    def was_malformed(self) -> bool:
        """Whether the provider threw away a tool call that the model wrote badly."""
        return "malformed_function_call" in self._endings

    @property
    def _endings(self) -> set[str]:
        return {word.strip() for word in str(self.finish_reason).lower().split(":")}

    def usage_or(self, prompt_tokens: int) -> Usage:
        """What was used. Where the endpoint reports nothing, our count keeps limits working."""
        reported = self.tokens("prompt_tokens")
        read = reported or prompt_tokens
        # Gemini counts thinking in the total alone, and bills it as output.
        beyond = self.tokens("total_tokens") - reported if reported else 0
        written = max(self.tokens("completion_tokens"), beyond) or count_tokens(self.written)
        hits = self.tokens("cached_tokens", "prompt_cache_hit_tokens", "cache_read_input_tokens")
        writes = self.tokens("cache_write_tokens", "cache_creation_input_tokens")
        return Usage(
            calls=1,
            prompt_tokens=read,
            completion_tokens=written,
            cached_tokens=min(hits, read),
            cache_write_tokens=min(writes, read - min(hits, read)),
        )

    def tokens(self, *names: str) -> int:
        """The count in `usage` under any of these names, or 0 where the endpoint gave none."""
        details = self.usage.get("prompt_tokens_details") or {}
        count = next(filter(None, (self.usage.get(n) or details.get(n) for n in names)), 0)
        return max(int(count), 0) if isinstance(count, int | float) else 0


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content if part.get("type") == "text")
    return content if isinstance(content, str) else ""
