"""Fits tools into their share of the prompt: whole, else abridged, else behind a search."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ...domain.actions import ActionResult, Traits
from ...llm.coerce import coerce
from ...llm.schema import Schema
from ...llm.tokens import estimate_tokens
from ...prompts import compact_json, prompt
from ..action import Action, action
from ..environment import Environment
from .names import words
from .schema import shortened
from .tool import Tool

_DESCRIPTION_LENGTHS = (1000, 200, 80)
_SHOWN = 5


class Catalogue:
    def __init__(self, tools: Sequence[Tool], budget: int) -> None:
        self._tools = {tool.alias: tool for tool in tools}
        self.actions = self._fitted(budget)

    def _fitted(self, budget: int) -> list[Action]:
        for length in _DESCRIPTION_LENGTHS:
            actions = [_action(tool, length) for tool in self._tools.values()]
            if _cost(actions) <= budget:
                return actions
        # Small servers stay in view; the largest go behind the search, which gets half the room.
        servers: dict[str, list[Action]] = {}
        for tool in self._tools.values():
            shortest = _action(tool, _DESCRIPTION_LENGTHS[-1])
            servers.setdefault(tool.connection.name, []).append(shortest)
        shown: list[Action] = []
        hidden: dict[str, list[str]] = {}
        for server, actions in sorted(servers.items(), key=lambda item: _cost(item[1])):
            if _cost([*shown, *actions]) <= budget // 2:
                shown += actions
            else:
                hidden[server] = [self._tools[a.name].name for a in actions]
        return [*shown, self._finder(hidden, budget - _cost([*shown, self._user()])), self._user()]

    def _finder(self, hidden: dict[str, list[str]], budget: int) -> Action:
        @action(reads_only=True)
        async def mcp_find_tools(environment: Environment, query: str) -> ActionResult:
            return ActionResult(text=self._found(query))

        each = max(map(len, hidden.values()))
        while True:
            description = prompt("mcp/find_tools", servers=hidden, each=each)
            finder = replace(
                mcp_find_tools, schema={**mcp_find_tools.schema, "description": description}
            )
            if not each or _cost([finder]) <= budget:
                return finder
            each = each * 3 // 4

    def _user(self) -> Action:
        @action(risk=lambda arguments, _: self._tools[arguments["name"]].risk)
        async def mcp_use_tool(
            environment: Environment, name: str, arguments: dict[str, Any]
        ) -> ActionResult:
            """Call a tool that mcp_find_tools has shown."""
            return await self._tools[name].run(environment, **arguments)

        def validate(given: Any) -> dict[str, Any]:
            typed = mcp_use_tool.validate(given)
            if not (tool := self._tools.get(typed["name"])):
                raise ValueError(f"no tool is named {typed['name']!r}; mcp_find_tools gives names")
            # The reply was coerced by this action's schema, which says nothing of the tool's.
            arguments = coerce(typed["arguments"], tool.schema, _decoded)
            try:
                return {**typed, "arguments": tool.validate(arguments)}
            except ValueError as error:
                raise ValueError(f"{error}. The schema is {_described(tool)}") from None

        return replace(mcp_use_tool, validate=validate)

    def _found(self, query: str) -> str:
        wanted = _terms(query)

        def score(tool: Tool) -> float:
            named = _terms(f"{tool.label} {tool.alias}")
            exact = query.strip() in (tool.name, tool.alias)
            described = _terms(tool.schema["description"])
            return 100 * exact + 3 * len(wanted & named) + len(wanted & described)

        matches = sorted(filter(score, self._tools.values()), key=score, reverse=True)
        if not matches:
            return "No tool matches. Try a name from the list, or words in the tools' language."
        lines = [f"{tool.alias} {_described(tool)}" for tool in matches[:_SHOWN]]
        if rest := matches[_SHOWN:]:
            lines.append(f"{len(rest)} more, such as {', '.join(t.name for t in rest[:20])}")
        return "\n".join(lines)


def _action(tool: Tool, length: int) -> Action:
    traits = Traits(effect="reads" if tool.reads_only else "writes")
    return Action(tool.alias, _abridged(tool, length), tool.validate, tool.run, traits, tool.risk)


def _decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _described(tool: Tool) -> str:
    return compact_json(_abridged(tool, _DESCRIPTION_LENGTHS[0]))


def _abridged(tool: Tool, length: int) -> Schema:
    return shortened(tool.schema, _cutter(length))


def _cutter(length: int) -> Callable[[str], str]:
    def cut(text: str) -> str:
        text = " ".join(text.split())
        return text if len(text) <= length else f"{text[:length]}…"

    return cut


def _cost(actions: Sequence[Action]) -> int:
    """Always the estimate, so that a resumed run is offered the same actions."""
    return sum(estimate_tokens(compact_json({a.name: a.schema})) for a in actions)


def _terms(text: str) -> set[str]:
    pairs = re.findall(r"(?=([\u3400-\u9fff]{2}))", text)
    return {word.removesuffix("s") for word in words(text)}.union(pairs)
