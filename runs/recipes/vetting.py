"""A recipe from a file is refused if it names an agent, action or argument that does not exist."""

from collections.abc import Mapping, Set

from ...domain.errors import InvalidInput
from ...domain.procedures import READ, RowStep, Step
from ...domain.recipes import RENDER, Recipe, Task
from ...domain.settings import Settings
from ...nodes.agents import REACT_AGENTS, RENDERERS
from ...nodes.recorded import argument_of
from ...nodes.traits import built_in_actions
from ...store.store import Store
from ...tools.action import Action
from ...tools.knowledge.actions import knowledge_actions
from ...tools.mcp.names import PREFIX


def check_actions(recipe: Recipe, store: Store, settings: Settings, vouched: Set[str]) -> None:
    """Raise InvalidInput. `vouched` names further actions, whose arguments are not known here."""
    searches = {action.name: action for action in knowledge_actions(store, settings, ["any"])}
    for number, task in enumerate(recipe.tasks, 1):
        if problem := _agent_problem(task):
            raise InvalidInput("recipe", f"task {number}: {problem}")
        if task.agent in RENDERERS:
            continue
        actions = built_in_actions(task.agent) | searches
        ways = task.loop.learnt.ways if task.loop else []
        lists = (
            {f"way {n}, ": way.steps for n, way in enumerate(ways, 1)}
            if task.loop
            else {"": task.steps}
        )
        for way, steps in lists.items():
            for position, step in enumerate(steps, 1):
                if problem := _step_problem(step, actions, vouched):
                    raise InvalidInput("recipe", f"task {number}, {way}step {position}: {problem}")


def _agent_problem(task: Task) -> str | None:
    agents = [*REACT_AGENTS, *(() if task.loop else RENDERERS)]
    if task.agent not in agents:
        return f"the agent must be one of {', '.join(agents)}, not {task.agent!r}"
    if task.agent in RENDERERS and [step.do for step in task.steps] != [RENDER]:
        return f"its only step must be `{RENDER}`"
    return None


def _step_problem(step: Step, actions: Mapping[str, Action], vouched: Set[str]) -> str | None:
    bound = step.binds.keys() if isinstance(step, RowStep) else ()
    if (action := actions.get(step.do)) is None:
        # An MCP server says what it offers only once it has been started.
        if (
            step.do in vouched
            or step.do.startswith(PREFIX)
            or (isinstance(step, RowStep) and step.do == READ)
        ):
            return None
        return f"there is no action {step.do!r}. The actions are: {', '.join(actions)}"
    if unknown := step.arguments.keys() - action.schema.get("properties", {}).keys():
        return f"{step.do} has no argument {min(unknown)!r}"
    given = {*step.arguments, *map(argument_of, step.find), *bound}
    missing = {*action.schema.get("required", ())} - given
    is_models = step.needs_model in ("to write", "to choose") or action.traits.effect == "ends"
    return f"{step.do} lacks its argument {min(missing)!r}" if missing and not is_models else None
