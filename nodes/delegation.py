"""`generate_next`: turning the planner's calls into sub-tasks."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from ..domain.actions import ActionResult, Call
from ..domain.errors import ActionError
from ..domain.journal import Decision, Place, Verdict
from ..domain.links import names_an_address
from ..domain.state import SubTask
from ..prompts import prompt
from ..tools.action import Action, action
from ..tools.environment import Environment
from .agents import DRAW_ROWS, REACT_AGENTS, RENDERERS, on_offer
from .context import RunContext
from .control import done
from .records import all_results, finished_tasks
from .repeats import is_same_work, is_spent

GENERATE_NEXT = "generate_next"


def one_of(agents: Sequence[str]) -> tuple[Any, ...]:
    """Return the annotations of an argument that names one of these agents."""

    def offered(agent: str) -> str:
        if agent not in agents:
            raise ValueError(f"must be one of {', '.join(agents)}")
        return agent

    return AfterValidator(offered), Field(json_schema_extra={"enum": [*agents]})


def generate_next_action(agents: Sequence[str]) -> Action:
    """Make the action. Only its schema is used, because the graph's edges carry it out."""

    @action(effect="delegates")
    async def generate_next(
        _: Environment,
        agent: Annotated[str, *one_of(agents)],
        sub_task: Annotated[str, Field(min_length=1)],
        max_step: int = 8,
        after: bool | None = None,
        continues: str | None = None,
    ) -> ActionResult:
        return ActionResult(text=sub_task)

    return generate_next


def waits_for(arguments: dict[str, Any], batch: Sequence[SubTask]) -> bool:
    """Say whether a sub-task starts only once the batch before it in the reply has ended."""
    draws = {agent in RENDERERS for agent in (arguments["agent"], batch[0]["agent"])}
    tabs = {name for task in batch for name in (task["id"], task["continues"]) if name}
    return len(draws) > 1 or bool(arguments.get("after")) or arguments.get("continues") in tabs


def browser_for(context: RunContext, goal: str = "") -> str | None:
    """Name the agent that can act on a page, if the sub-task or the errand gives an address."""
    offered = on_offer(context.profile, context.scope.settings)
    browsers = (name for name, agent in REACT_AGENTS.items() if agent.browses and name in offered)
    return next(browsers, None) if names_an_address(f"{goal}\n{context.scope.goal}") else None


async def completed_plan(context: RunContext, plan: Decision) -> list[Call]:
    """Add to a first plan what it cannot do without: the rows to draw, and the declared pages."""
    calls, offered = [*plan.calls], on_offer(context.profile, context.scope.settings)
    if finished_tasks(context.journal):
        return calls
    planned = [call.arguments["agent"] for call in calls if call.name == GENERATE_NEXT]
    if len(calls) > 1 and calls[-1].name == done.name and calls[-1].arguments["success"] is True:
        forgotten = [n for n in DRAW_ROWS if n in (plan.deliverables or ()) and n not in planned]
        calls[-1:-1] = [_delegate(name, "last_render") for name in forgotten if name in offered]
    draws = calls[0].name == GENERATE_NEXT and calls[0].arguments["agent"] in DRAW_ROWS
    if draws and not await context.scope.workspace.datasets() and (browser := browser_for(context)):
        calls.insert(0, _delegate(browser, "gather"))
    return calls


def _delegate(agent: str, goal_prompt: str) -> Call:
    return Call(name=GENERATE_NEXT, arguments={"agent": agent, "sub_task": prompt(goal_prompt)})


async def sub_task(
    context: RunContext, arguments: dict[str, Any], place: Place, earlier: Sequence[SubTask]
) -> SubTask:
    """Make the sub-task that follows the `earlier` ones, or raise ActionError."""
    task = SubTask(
        id=f"t{len(earlier) + 1}",
        agent=arguments["agent"],
        goal=arguments["sub_task"],
        max_step=min(max(arguments["max_step"], 1), context.max_budget),
        round=place.step,
        position=place.position,
        continues=None,
    )
    if task["agent"] not in RENDERERS and _got_nowhere(context, task):
        task["agent"] = browser_for(context, task["goal"]) or task["agent"]
    if await is_spent(context, task):
        raise ActionError(
            f"Not started: {task['agent']} has had this sub-task twice, and nothing new came of "
            "it. Do something else, or end with done."
        )
    own = [t for t in earlier if t["agent"] == task["agent"] and not t.get("loop")]
    named = [t for t in own if t["id"] == arguments["continues"]]
    # Asking for the same thing again also means "carry on".
    if previous := (named or [t for t in own if is_same_work(t, task)] or [None])[-1]:
        task["continues"] = previous["continues"] or previous["id"]
    return task


def _got_nowhere(context: RunContext, task: SubTask) -> bool:
    """Say whether the agent has failed at this very sub-task, and made and sent nothing."""
    journal = context.journal
    tries = [each for each in finished_tasks(journal) if is_same_work(each.task, task)]
    if not tries:
        return False
    last, report = tries[-1]
    verdict = journal.get(Verdict, Place(last["id"]))
    has_failed = not report.success or (verdict is not None and not verdict.passed)
    has_sent = any(each.writes or each.outcome_unknown for each in all_results(journal, last["id"]))
    return has_failed and not (has_sent or report.datasets or report.files)
