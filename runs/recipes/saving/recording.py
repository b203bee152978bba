"""These functions turn a finished run into a recipe."""

import asyncio
from datetime import date

from pydantic import ValidationError

from ....domain.errors import Conflict, InvalidInput
from ....domain.procedures import Step
from ....domain.recipes import FORMAT, RENDER, Recipe, Task, blanks_in, texts_in
from ....domain.runs import Run
from ....nodes.agents import RENDERERS
from ....nodes.control import done
from ....nodes.recorded import RecordedAction
from ....store.store import Store
from .data_values import sources_of, without_constants
from .loops import loop_task
from .marks import is_for_a_person
from .origins import Origins
from .parameters import find_parameters, mentions
from .pruning import prune
from .steps import StepWriter
from .templates import PROSE, template
from .trace import RecordedTask, Trace, outputs, trace_of


async def record(
    store: Store, run: Run, named: dict[str, str], today: date
) -> tuple[Recipe, dict[str, str]]:
    """Return the recipe, and the id that each of its datasets had in the run."""
    trace = await trace_of(store, run)
    try:
        return await asyncio.to_thread(_record, trace, named, today)
    except ValidationError as error:
        raise Conflict(f"Run {run.id} does not fit a recipe: {error.errors()[0]['msg']}") from None


def read_later(trace: Trace, actions: list[RecordedAction]) -> set[str]:
    """Return the ids of the files, and the answers, that some action took up."""
    typed = {text for action in actions for text in texts_in([*action.call.arguments.values()])}
    return {name for action in actions for name in trace.inputs(action)} | typed


def _record(trace: Trace, named: dict[str, str], today: date) -> tuple[Recipe, dict[str, str]]:
    run = trace.run
    origins = Origins(trace, _said(trace, trace.tasks))
    sources = sources_of(origins, prune(trace, set()))
    kept = prune(trace, sources) or [_answer_alone(trace)]
    actions = [action for task in kept for action in task.actions]
    wanted = read_later(trace, actions) | sources
    attached = [a for f, a in trace.attachments if f.run_id == run.id or wanted & outputs(a)]
    _check_inputs(trace, actions, attached)
    said = _said(trace, kept)
    parameters = find_parameters(actions, said, named)
    values = without_constants(trace, origins, kept, said)
    writer = StepWriter(trace, said, parameters, today, values)
    attachments = [writer.outputs(action, wanted | outputs(action)) for action in attached]
    tasks = _tasks(trace, values.tasks, writer, wanted)
    _check_all_used(named, tasks, values.tasks)
    recipe = Recipe(
        format=FORMAT,
        name="recipe",
        errand=template(said, parameters, {}, PROSE),
        parameters=parameters,
        attachments=attachments,
        tasks=tasks,
    )
    return recipe, {name: made for made, name in writer.datasets.items()}


def _answer_alone(trace: Trace) -> RecordedTask:
    """Make the task of a run in which the model answered without doing anything."""
    agent = next((task.agent for task in trace.tasks if task.agent not in RENDERERS), "tools")
    run = trace.run
    return RecordedTask(agent, run.request.message, (0, (0, 0), True), "", [], run.id, reports=True)


def _check_inputs(
    trace: Trace, actions: list[RecordedAction], attached: list[RecordedAction]
) -> None:
    made = {name for action in (*attached, *actions) for name in outputs(action)}
    read = {name for action in actions for name in trace.inputs(action)} & trace.datasets.keys()
    if lost := read - made:
        raise Conflict(
            f"Run {trace.run.id} used {min(lost)}, and how that was made is not on record."
        )


def _check_all_used(named: dict[str, str], tasks: list[Task], kept: list[RecordedTask]) -> None:
    steps = [s for t in tasks for s in t.steps if s.do != RENDER or "limit" in s.arguments]
    used = blanks_in([*(step.model_dump() for step in steps), *(t.goal for t in tasks if t.loop)])
    used |= {name for task in tasks if task.loop for name in task.steps[0].assumes}
    # A model that does a task reads the whole errand.
    if (unused := named.keys() - used) and all(task.left_to_model is None for task in kept):
        raise InvalidInput("parameters", f"no step of the run used {named[min(unused)]!r}")


def _said(trace: Trace, tasks: list[RecordedTask]) -> str:
    """Return the user's messages and answers, in the runs that these tasks belong to."""
    runs = {trace.run.id, *(task.run_id for task in tasks)}
    lines = []
    for run_id, messages in trace.messages.items():
        actions = (a for task in trace.tasks if task.run_id == run_id for a in task.actions)
        answers = [a.answer for a in actions if a.answer and not is_for_a_person(a)]
        lines += [*messages, *answers] if run_id in runs else []
    return "\n".join(lines)


def _tasks(
    trace: Trace, kept: list[RecordedTask], writer: StepWriter, wanted: set[str]
) -> list[Task]:
    tasks: list[Task] = []
    for position, recorded in enumerate(kept):
        beside = [each for each in kept[:position] if each.stage == recorded.stage]
        made = {name for each in beside for action in each.actions for name in outputs(action)}
        earlier = [n for n, each in enumerate(kept[:position], 1) if each.tabs == recorded.tabs]
        if not earlier:
            writer.begin_tabs()
        if recorded.loop:
            task = loop_task(trace, writer, recorded, recorded.loop)
        else:
            task = _task(writer, recorded, wanted)
            if recorded.agent not in RENDERERS and not earlier and recorded.stage[2]:
                _tie(recorded, task.steps, writer.parameters, trace)
        needs = blanks_in([task.goal, *(step.model_dump() for step in task.steps)])
        others = [step for each in tasks[len(tasks) - len(beside) :] for step in each.steps]
        names = {name for step in others for name in (*step.makes, *step.gives)}
        task.together = bool(beside) and not (
            needs & names or any(made & trace.inputs(action) for action in recorded.actions)
        )
        task.continues = earlier[-1] if earlier else None
        tasks.append(task)
    return tasks


def _task(writer: StepWriter, task: RecordedTask, wanted: set[str]) -> Task:
    goal = writer.prose(task.goal)
    steps = [writer.step(action, wanted) for action in task.actions]
    if task.reports:
        steps.append(Step(do=done.name, needs_model="to read"))
    if task.left_to_model is not None:
        products = [writer.outputs(action, wanted) for action in task.left_to_model]
        makes = {name: expected for each in products for name, expected in each.makes.items()}
        gives = [name for each in products for name in each.gives]
        steps.append(Step(do=done.name, needs_model="to choose", makes=makes, gives=gives))
    assumes = {writer.cell_name(name): text for name, text in task.assumes.items()}
    return Task(agent=task.agent, goal=goal, assumes=assumes, steps=steps)


def _tie(task: RecordedTask, steps: list[Step], parameters: dict[str, str], trace: Trace) -> None:
    """A sub-task about a value that none of its steps holds went there by the model's knowledge."""
    later = (t for t in trace.tasks if t.tabs == task.tabs and t.stage > task.stage)
    used = blanks_in([step.model_dump() for step in steps])
    pairs = zip(steps, task.actions, strict=False)
    fetching = next((step for step, action in pairs if not trace.inputs(action)), None)
    if task.left_to_model is not None or any(each.actions for each in later):
        return
    if fetching and not fetching.needs_model:
        for name, value in parameters.items():
            if name not in used and not value.isdigit() and mentions(task.goal, value):
                fetching.assumes[name] = value
