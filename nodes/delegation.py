"""`generate_next`: turning the planner's calls into sub-tasks."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from ..domain.actions import ActionResult, Call
from ..domain.errors import ActionError
from ..domain.journal import Place
from ..domain.state import SubTask
from ..tools.action import Action, action
from ..tools.environment import Environment
from .agents import RENDERERS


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
        continues: str | None = None,
    ) -> ActionResult:
        """Delegate a sub-task. `continues` is the id of an earlier one whose tabs it takes over."""
        return ActionResult(text=sub_task)

    return generate_next


def sub_task(
    arguments: dict[str, Any],
    place: Place,
    chain: Sequence[SubTask],
    calls: Sequence[Call],
    max_budget: int,
) -> SubTask:
    """Make the next sub-task, or raise ActionError. `chain` holds those made so far."""
    agent, goal = arguments["agent"], arguments["sub_task"]
    gathering = any(call.arguments.get("agent", agent) not in RENDERERS for call in calls)
    if agent in RENDERERS and gathering:
        raise ActionError("Not started: a renderer needs its data first. Delegate it next step.")
    earlier = [t for t in chain if not t.get("loop")]
    same = [t for t in earlier if (t["agent"], t["goal"]) == (agent, goal)]
    named = [t for t in earlier if (t["agent"], t["id"]) == (agent, arguments["continues"])]
    # Asking for the same thing again also means "carry on".
    previous = (named or same or [None])[-1]
    continues = previous and (previous["continues"] or previous["id"])
    running = {t["continues"] or t["id"] for t in chain if t["round"] == place.step}
    if continues in running:
        raise ActionError(f"Not started: {continues} is already being worked on in this step.")
    return SubTask(
        id=f"t{len(chain) + 1}",
        agent=agent,
        goal=goal,
        max_step=min(max(arguments["max_step"], 1), max_budget),
        round=place.step,
        position=place.position,
        continues=continues,
    )
