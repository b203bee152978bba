"""Ask one model for the same browser steps in each form of reply, and count the right ones.

python -m benchmarks.reply_forms http://127.0.0.1:8080/v1
"""

# Pyright cannot follow the editable install that gives the folders the name `handiwork`.
# pyright: reportMissingImports=false

import argparse
import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import httpx

from handiwork.domain.actions import Call, Present
from handiwork.llm.dialect import Feature, Tuning, build_request
from handiwork.llm.presets import COMMON_SWITCHES
from handiwork.llm.question import Grammar, Message, Shape
from handiwork.llm.reply import read_reply
from handiwork.nodes.control import COMMON_ACTIONS
from handiwork.nodes.offer import narrow
from handiwork.nodes.output import Moment, output_shape
from handiwork.prompts import prompt
from handiwork.tools.action import Action
from handiwork.tools.browser.actions import browser_actions

ACTIONS = [*browser_actions(vision=False), *COMMON_ACTIONS]
NO_TOOLS = {Feature.FORCED_TOOL, Feature.TOOLS}


@dataclass(frozen=True)
class Step:
    errand: str
    page: str
    present: Present
    right: Callable[[list[Call]], bool]


def begins(*wanted: tuple[str, dict[str, Any]]) -> Callable[[list[Call]], bool]:
    """A reply is right if it begins with one of these calls, and adds no argument to it."""
    return lambda calls: (calls[0].name, calls[0].arguments) in wanted


STEPS = [
    Step(
        "Collect the table of rainfall.",
        "Rain\n[1]<table rows=4>Rainfall\nMonth | mm\nMay | 31\nJune | 78\nJuly | 185",
        {"element": [1], "records": [1]},
        begins(("collect", {"index": 1})),
    ),
    Step(
        "Order a large pizza for Wei.",
        'Order\n[1]<input>Name\n[2]<select value="Small" options="Small|Large">Size\n[3]<button>Go',
        {"element": [1, 2, 3], "pressable": [3], "field": [1], "chooser": [2]},
        begins(
            ("input_text", {"index": 1, "text": "Wei"}),
            ("select_option", {"index": 2, "text": "Large"}),
        ),
    ),
    Step(
        "博物馆周日几点开门？",
        "市博物馆\n[1]<a>展览\n[2]<a>开放时间\n[3]<a>联系我们",
        {"element": [1, 2, 3], "pressable": [1, 2, 3]},
        begins(("click_element", {"index": 2})),
    ),
    Step(
        "What does a day ticket cost?",
        "Fares\nA single ticket is $3. A day ticket is $11.\n[1]<a>Home",
        {"element": [1], "pressable": [1]},
        lambda calls: calls[0].name == "done" and "11" in calls[0].arguments["text"],
    ),
]

Form = Callable[[Shape[Any], Grammar], tuple[set[Feature], Grammar | None]]


def without_examples(_: Shape[Any], grammar: Grammar) -> tuple[set[Feature], Grammar]:
    actions = grammar.guide[grammar.guide.index("Actions,") :]
    return NO_TOOLS, replace(grammar, guide=f"Reply with one line of JSON.\n\n{actions}")


def with_long_state(shape: Shape[Any], grammar: Grammar) -> tuple[set[Feature], Grammar]:
    """Give no example, and ask for all three parts of `current_state`."""
    state = {"current_state": (shape.schema or {})["properties"]["current_state"]}
    schema = {**grammar.schema, "properties": grammar.schema["properties"] | state}
    return without_examples(shape, replace(grammar, schema=schema))


FORMS: dict[str, Form] = {
    "Narrowed schema enforced, with examples and a short state": lambda _, g: (NO_TOOLS, g),
    "The same without examples": without_examples,
    "The same without examples, and with the long state": with_long_state,
    "Whole schema, enforced and in the prompt": lambda *_: (NO_TOOLS, None),
    "Whole schema, in the prompt only": lambda *_: (
        {*NO_TOOLS, Feature.JSON_SCHEMA, Feature.JSON_OBJECT},
        None,
    ),
    "Tool call": lambda *_: (set(), None),
}


def messages_for(step: Step) -> list[Message]:
    now = prompt(
        "step",
        step=1,
        max_step=8,
        now=datetime.now().astimezone(),
        observation=f"URL: http://site.test/\n\n{step.page}",
        **dict.fromkeys(("stopped", "barred", "repeating", "corrections", "problems"), ()),
    )
    system = prompt("react", agent="browser", leading=False, instructions="")
    return [Message("system", system), Message("user", f"Your part: {step.errand}\n\n{now}")]


async def ask(client: httpx.AsyncClient, form: Form, step: Step) -> tuple[bool, bool, Any]:
    """Return whether the reply could be read, whether it was right, and the usage."""
    present: Present = {**step.present, "tab": [1], "page": ["current"]}

    async def possible() -> list[Action]:
        return [each for action in ACTIONS if (each := narrow(action, present))]

    shape = output_shape(ACTIONS, moment=Moment("browser", step.errand, [], possible))
    assert shape.grammar and shape.schema
    avoid, grammar = form(shape, await shape.grammar())
    tuning = Tuning(0, 250, COMMON_SWITCHES, {}, stream=False)
    request = build_request(messages_for(step), shape, tuning, avoid, grammar)
    messages = [{"role": each.role, "content": each.text} for each in request.messages]
    asked = {**request.body, "model": "default", "messages": messages}
    body = (await client.post("chat/completions", json=asked)).raise_for_status().json()
    message = body["choices"][0]["message"]
    calls = message.get("tool_calls")
    written = calls[0]["function"]["arguments"] if calls else message["content"]
    try:
        decision = shape.parse(read_reply(written, shape.name, shape.schema))
    except ValueError:
        return False, False, body["usage"]
    return True, step.right(decision.calls), body["usage"]


async def main(base_url: str) -> None:
    print("| Form | Readable | Right | Prompt tokens | Reply tokens |\n|---|---|---|---|---|")
    async with httpx.AsyncClient(base_url=base_url, timeout=None, trust_env=False) as client:
        for name, form in FORMS.items():
            read, right, usages = zip(*[await ask(client, form, s) for s in STEPS], strict=True)
            sent, written = (
                sum(usage[kind] for usage in usages) // len(STEPS)
                for kind in ("prompt_tokens", "completion_tokens")
            )
            counts = f"{sum(read)} of {len(STEPS)} | {sum(right)} of {len(STEPS)}"
            print(f"| {name} | {counts} | {sent:,} | {written} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base_url", help="of a server that needs no key, such as llama.cpp's")
    asyncio.run(main(parser.parse_args().base_url))
