"""The agents and actions that the planner is offered."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from ..domain.actions import Call
from ..tools.action import Action
from .agents import DRAW_ROWS, REACT_AGENTS, RENDERERS, on_offer
from .context import RunContext
from .control import COMMON_ACTIONS, done
from .delegation import GENERATE_NEXT, browser_for, generate_next_action
from .deliverables import missing_deliverables
from .loop.spent import spent_calls
from .records import PastStep, finished_tasks
from .replay.for_planner import run_recipe_action
from .replay.offers import offers_in
from .rows.opening import for_each_action

_LEAST_BUDGET = 6
_SHORT_ERRAND = 1000


async def planner_agents(context: RunContext) -> list[str]:
    """List the profile's agents, without those that need rows if none can come."""
    agents = on_offer(context.profile, context.scope.settings)
    if set(agents) - RENDERERS.keys() or await context.scope.workspace.datasets():
        return agents
    return [name for name in agents if name not in DRAW_ROWS]


async def planner_actions(context: RunContext) -> dict[str, Action]:
    """`for_each` is offered once there is a dataset to use it on."""
    agents, datasets = await planner_agents(context), await context.scope.workspace.datasets()
    workers = [name for name in agents if name not in RENDERERS]
    actions = [generate_next_action(agents)] if agents else []
    actions += [for_each_action(workers)] if workers and datasets else []
    actions += [run_recipe_action(offers)] if (offers := offers_in(context)) else []
    return {action.name: action for action in (*actions, *COMMON_ACTIONS)}


def spent_queries(steps: Sequence[PastStep], actions: Mapping[str, Action]) -> list[Call]:
    """Return the planner's own calls that gave one result twice since it last delegated."""
    own = {name for name, action in actions.items() if action.traits.effect != "delegates"}
    lately = takewhile(lambda step: {c.name for c in step.decision.calls} <= own, reversed(steps))
    return spent_calls([*lately][::-1], "", [*actions.values()])


async def sensible_actions(
    context: RunContext, actions: Mapping[str, Action], steps: Sequence[PastStep]
) -> list[Action]:
    """Narrow the actions for a decoder that is held to a schema, as a small model's is."""
    others = [action for name, action in actions.items() if name != GENERATE_NEXT]
    if not (agents := await _sensible_agents(context, steps)):
        return others
    delegate = actions[GENERATE_NEXT]
    arguments = {**delegate.schema["properties"], "agent": {"enum": agents}}
    # A small model that writes this optional number at all writes one that is too low.
    budgets = range(min(_LEAST_BUDGET, context.max_budget), context.max_budget + 1)
    arguments["max_step"] = {"enum": [*budgets]}
    arguments["continues"] = {"enum": [task["id"] for task, _ in finished_tasks(context.journal)]}
    if not arguments["continues"]["enum"]:
        del arguments["continues"]
    return [replace(delegate, schema={**delegate.schema, "properties": arguments}), *others]


def mended_plan(context: RunContext, reply: Any) -> Any:
    """Put right two habits of a small model whose reply ends with `done` after other calls."""
    match reply:
        case {"action": [dict() as first, *between, {done.name: dict() as ending}]}:
            ending["text"] = ""  # It guesses what its query will give, and the guess is passed on.
            task, errand = first.get(GENERATE_NEXT), context.clean(context.scope.goal)
            has_more = between or reply.get("deliverables") or finished_tasks(context.journal)
            is_work = isinstance(task, dict) and task.get("agent") in [*REACT_AGENTS]
            if task and is_work and not has_more and len(errand) <= _SHORT_ERRAND:
                task["sub_task"] = errand  # It drops names and values from the user's words.
    return reply


async def _sensible_agents(context: RunContext, steps: Sequence[PastStep]) -> list[str]:
    agents, finished = await planner_agents(context), finished_tasks(context.journal)
    if not finished:
        # With only an address to go on, the work begins in the browser, which can also just read.
        has_more = context.connected or await context.scope.workspace.files()
        if not has_more and (browser := browser_for(context)):
            return [name for name in agents if name == browser or name not in REACT_AGENTS]
        # With rows and no address, it does not. A site is then for `for_each`, or for a later step.
        if await context.scope.workspace.datasets() and not browser_for(context):
            idle = [name for name, agent in REACT_AGENTS.items() if agent.browses]
            return [name for name in agents if name not in idle]
        return agents
    last = steps[-1] if steps and finished[-1].task["round"] < steps[-1].number else None
    refused = {
        call.arguments["agent"]
        for call, result in (last.results if last else [])
        if call.name == GENERATE_NEXT and result.error and not result.overruled
    }
    # Its last reply started nothing, and it would give that reply again if it could.
    if refused and finished[-1].report.success:
        return [name for name in await missing_deliverables(context) if name in agents]
    return [name for name in agents if name not in refused]
