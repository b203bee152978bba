"""What an agent is told at a step."""

from collections.abc import Sequence
from functools import partial

from ...domain.actions import Observation
from ...domain.journal import Briefing, Decision
from ...domain.state import SubTask
from ...llm.question import Message
from ...prompts import prompt
from ...tools.action import Action
from ...tools.knowledge.actions import knowledge_actions
from ..briefing import errand
from ..context import RunContext
from ..control import COMMON_ACTIONS
from ..decide import Situation
from ..offer import subject_of
from ..progress import WINDOW, fingerprint, progress
from ..records import past_steps, place_of
from .sensible import sensible_actions
from .spent import dead_actions, spent_calls


async def actions_of(context: RunContext, task: SubTask) -> Sequence[Action]:
    """A row's toolkit has a `done` of its own, which takes the row's values."""
    own = await context.toolkits[task["agent"]].actions()
    if "tools" not in (task["agent"], *context.toolkits):  # It would do the searching.
        store, settings = context.scope.workspace.store, context.scope.settings
        own = [*own, *knowledge_actions(store, settings, context.profile.knowledge)]
    ends = any(action.traits.effect == "ends" for action in own)
    return [*own, *(a for a in COMMON_ACTIONS if not (ends and a.traits.effect == "ends"))]


async def situation(
    context: RunContext,
    task: SubTask,
    step: int,
    seen: Observation,
    actions: Sequence[Action],
    stopped: str | None = None,
) -> Situation:
    """Put a step's prompt together. `stopped` says why this is the last call."""
    agent = task["agent"]
    steps = past_steps(context.journal, place_of(task, step - 1))
    told = context.journal.require(Briefing, place_of(task))
    heard = await context.inputs_so_far()
    spent = spent_calls(steps[-WINDOW:], fingerprint(seen.text), actions)
    repeated = {call.name for call in spent if call in steps[-1].decision.calls}
    barred = sorted(repeated | dead_actions(steps, actions))
    pageless = [] if seen.url else [each.name for each in actions if subject_of(each)]
    now = prompt(
        "step",
        step=step,
        max_step=task["max_step"],
        now=context.scope.now(),
        observation=seen.text,
        corrections=await context.corrections(),
        problems=context.problems(),
        repeating=progress(steps) != "fine",
        barred=barred,
        stopped=stopped,
    )
    return Situation(
        role="worker",
        system=prompt(
            "react",
            agent=agent,
            leading=bool(context.profile.solo),
            instructions=context.instructions(agent),
        ),
        task=prompt("sub_task", errand=errand(context), task=task, **dict(told)),
        steps=steps,
        now=Message("user", now, seen.image),
        actions=actions,
        heard=heard,
        agent=agent,
        goal=_without_opened_address(context, task),
        withheld=[*barred, *pageless],
        possible=partial(sensible_actions, context, task, step, seen, actions, bool(stopped)),
        seen=seen,
    )


def _without_opened_address(context: RunContext, task: SubTask) -> str:
    """Return the task as a small model is reminded of it. Shown an address, it would open that."""
    goal = task["goal"] or context.clean(context.scope.goal)
    opening = context.journal.get(Decision, place_of(task))
    return goal.replace(opening.calls[0].arguments["url"], "this site") if opening else goal
