"""The ladder: the best request that can be made without what an endpoint has refused."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from ..prompts import prompt
from .caching import CacheMarks, cache_marks
from .question import Grammar, Message, Shape
from .window import SHORT_REPLY


class Feature(Enum):
    """Something in a request that an endpoint may refuse. The value finds it in a refusal.

    A refusal that mentions several is blamed on the first.
    """

    CACHE_MARKS = r"cache.?(control|breakpoint|options)"
    IMAGES = r"image|vision|multi-?modal|图片|图像"
    FORCED_TOOL = r"tool.?choice|forced|function.?call(ing)? mode"
    AUTO_TOOL = r"tool.?choice"
    TOOLS = r"\btool|function|工具"
    JSON_SCHEMA = r"response.?(format|schema|mime)|schema|grammar|structured|json mode"
    JSON_OBJECT = r"response.?(format|mime)|json.?(object|mode)"
    STREAM_USAGE = r"stream_options|include_usage"
    UNSTREAMED = r"(?<!up)stream|流式"
    STREAMED = r"\bstream|流式"
    TEMPERATURE = r"temperature"
    LONG_REPLY = r"max.?[a-z_]*tokens.*(?<![\w-])\d{4,6}\b|output tokens"
    MAX_TOKENS = r"max.?(output.?|new.?)?tokens"
    MAX_COMPLETION_TOKENS = r"max.?(completion.?|output.?|new.?)?tokens"
    NO_THINKING = r"thinking|reasoning|chat_template_kwargs|思考"
    REPEATED_ROLES = r"alternat|successive|consecutive"
    SYSTEM_ROLE = r"\bsystem\b|developer instruction"


MODES = {
    Feature.FORCED_TOOL: "a forced tool call",
    Feature.AUTO_TOOL: "an offered tool",
    Feature.JSON_SCHEMA: "response_format json_schema",
    Feature.JSON_OBJECT: "response_format json_object",
    None: "a schema in the prompt",
}
# What to try without, in turn, when a refusal names nothing.
_SUSPECTS = (
    Feature.CACHE_MARKS,
    Feature.IMAGES,
    *filter(None, MODES),
    Feature.STREAM_USAGE,
    Feature.NO_THINKING,
    Feature.LONG_REPLY,
)


@dataclass(frozen=True)
class Tuning:
    temperature: float
    max_tokens: int
    no_thinking: dict[str, Any]
    extra_body: dict[str, Any]
    stream: bool
    model: str = ""


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    body: dict[str, Any]
    """Everything but the model and the messages."""
    features: Set[Feature]
    mode: Feature | None
    marks: CacheMarks

    def blamed_by(self, refusal: str) -> Feature | None:
        named = (f for f in Feature if f in self.features and re.search(f.value, refusal, re.I))
        return next(named, None)

    def suspect(self) -> Feature | None:
        return next((feature for feature in _SUSPECTS if feature in self.features), None)


def build_request(
    messages: Sequence[Message],
    shape: Shape[Any],
    tuning: Tuning,
    avoid: Set[Feature],
    grammar: Grammar | None = None,
) -> Request:
    mode = best_mode(avoid) if shape.schema is not None else None
    if grammar and mode is Feature.JSON_SCHEMA:
        shape = replace(shape, schema=grammar.schema)
        messages = _with_instruction(_retold(messages, grammar.closing), grammar.guide)
    elif shape.schema is not None and mode is not Feature.FORCED_TOOL:
        offered = mode is Feature.AUTO_TOOL
        form = prompt("reply_form", name=shape.name, schema=shape.schema, offered=offered)
        messages = _with_instruction(messages, form)
    parts = _mode_parts(mode, shape) | _tuning_parts(tuning, avoid)
    messages = _fit_messages(messages, avoid)
    marks = (
        CacheMarks() if Feature.CACHE_MARKS in avoid else cache_marks(tuning.model, len(messages))
    )
    if marks.parts:
        parts[Feature.CACHE_MARKS] = marks.body
    features = {*parts, Feature.SYSTEM_ROLE, Feature.REPEATED_ROLES} - set(avoid)
    if any(message.image for message in messages):
        features.add(Feature.IMAGES)
    body = {name: value for part in parts.values() for name, value in part.items()}
    return Request(messages, body | tuning.extra_body, features, mode, marks)


def best_mode(avoid: Set[Feature]) -> Feature | None:
    tools = {Feature.FORCED_TOOL, Feature.AUTO_TOOL} if Feature.TOOLS in avoid else set()
    return next(mode for mode in MODES if mode not in avoid and mode not in tools)


def _mode_parts(mode: Feature | None, shape: Shape[Any]) -> dict[Feature, dict[str, Any]]:
    if mode is None:
        return {}
    if mode is Feature.JSON_OBJECT:
        return {mode: {"response_format": {"type": "json_object"}}}
    if mode is Feature.JSON_SCHEMA:
        # Not strict: that would make every optional property required.
        form = {"name": shape.name, "schema": shape.schema}
        return {mode: {"response_format": {"type": "json_schema", "json_schema": form}}}
    tool = {"type": "function", "function": {"name": shape.name, "parameters": shape.schema}}
    forced = {"tool_choice": {"type": "function", "function": {"name": shape.name}}}
    return {Feature.TOOLS: {"tools": [tool]}, mode: forced if mode is Feature.FORCED_TOOL else {}}


def _tuning_parts(tuning: Tuning, avoid: Set[Feature]) -> dict[Feature, dict[str, Any]]:
    parts: dict[Feature, dict[str, Any]] = {
        Feature.TEMPERATURE: {"temperature": tuning.temperature}
    }
    limit = tuning.max_tokens
    if Feature.LONG_REPLY in avoid:
        limit = min(limit, SHORT_REPLY)
    elif limit > SHORT_REPLY:
        parts[Feature.LONG_REPLY] = {}
    if Feature.MAX_TOKENS in avoid:
        parts[Feature.MAX_COMPLETION_TOKENS] = {"max_completion_tokens": limit}
    else:
        parts[Feature.MAX_TOKENS] = {"max_tokens": limit}
    if tuning.no_thinking:
        parts[Feature.NO_THINKING] = tuning.no_thinking
    if Feature.STREAMED not in avoid and (tuning.stream or Feature.UNSTREAMED in avoid):
        parts[Feature.STREAMED] = {"stream": True}
        parts[Feature.STREAM_USAGE] = {"stream_options": {"include_usage": True}}
    else:
        parts[Feature.UNSTREAMED] = {}
    return {feature: part for feature, part in parts.items() if feature not in avoid}


def _retold(messages: Sequence[Message], closing: str) -> list[Message]:
    """Make one message of the turns, in which the model's earlier replies are told in words."""
    system = [message for message in messages if message.role == "system"]
    text = "\n\n".join(m.retold or m.text for m in messages if m.role != "system")
    return [*system, Message("user", f"{text}\n\n{closing}".strip(), messages[-1].image)]


def _with_instruction(messages: Sequence[Message], text: str) -> list[Message]:
    first, *rest = messages
    if first.role != "system":
        return [Message("system", text), *messages]
    return [replace(first, text=f"{first.text}\n\n{text}"), *rest]


def _fit_messages(messages: Sequence[Message], avoid: Set[Feature]) -> list[Message]:
    merge = Feature.REPEATED_ROLES in avoid or Feature.SYSTEM_ROLE in avoid
    fitted: list[Message] = []
    for message in messages:
        if message.image and Feature.IMAGES in avoid:
            message = Message(message.role, f"{message.text}\n\n{prompt('reply_no_image')}")
        if message.role == "system" and Feature.SYSTEM_ROLE in avoid:
            message = replace(message, role="user")
        if merge and fitted and fitted[-1].role == message.role:
            last = fitted.pop()
            message = Message(
                last.role, f"{last.text}\n\n{message.text}", message.image or last.image
            )
        fitted.append(message)
    return fitted
