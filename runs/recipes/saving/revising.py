"""A recipe's next version is the same, but for the steps that the model repaired in a replay."""

import asyncio
from datetime import date

from ....domain.errors import Conflict
from ....domain.jobs import JobEnded
from ....domain.journal import Place, Repair
from ....domain.procedures import Step
from ....domain.recipes import Recipe, ReplayRequest, Task, records_in, texts_in
from ....domain.runs import Run
from ....nodes.agents import RENDERERS
from ....nodes.control import done
from ....nodes.recorded import RecordedAction, action_at
from ....nodes.replay.replay import bound_names, new_labels, repairs_in, task_id
from ....nodes.traits import traits_of
from ....store.journal import Journal
from ....store.store import Store
from ....tools.procedures.blanks import escaped
from .copies import copied_cells
from .data_values import DataValues
from .loops import loop_assumptions
from .pruning import with_inputs
from .recording import read_later
from .steps import StepWriter
from .trace import Trace, empty_trace, journal_of, rendering


async def revise(
    store: Store, run: Run, request: ReplayRequest, today: date
) -> tuple[Recipe, dict[str, str]]:
    """Return the recipe, and the id that each of its datasets had in the run."""
    trace, journal = await empty_trace(store, run), await journal_of(store, run)
    return await asyncio.to_thread(_revise, trace, journal, request, today)


def _revise(
    trace: Trace, journal: Journal, request: ReplayRequest, today: date
) -> tuple[Recipe, dict[str, str]]:
    recipe = request.saved.recipe.model_copy(deep=True)
    if not (repairs := repairs_in(journal)):
        raise Conflict(
            f"Run {trace.run.id} replayed {recipe.name} as it is, so there is nothing new to save."
        )
    writer = StepWriter(trace, trace.run.request.message, request.values, today, DataValues())
    bound = bound_names(journal)
    labels = {escaped(old): escaped(new) for old, new in new_labels(journal).items()}
    datasets = {name: value for name, value in bound.items() if value in trace.datasets}
    writer.datasets = {made: name for name, made in datasets.items()}
    writer.given = {name: value for name, value in bound.items() if name not in datasets}
    writer.taken |= {name for task in recipe.tasks for step in task.steps for name in step.makes}
    seen = [datasets[name] for each in recipe.attachments for name in each.makes]
    for position, task in enumerate(recipe.tasks):
        own = {repair.step: repair for repair in repairs if repair.task == position + 1}
        if not task.continues:
            writer.begin_tabs()
        steps: list[Step] = []
        for number, step in enumerate(task.steps, 1):
            if number not in own:
                for element in step.find.values():
                    element.form = [labels.get(old, old) for old in element.form]
                writer.follow(step, traits_of(task.agent, step.do))
                steps.append(step)
            elif task.loop:
                steps.append(
                    _relearnt(writer, task, journal.require(JobEnded, Place(task_id(position))))
                )
            else:
                actions = _actions(journal, task.agent, own[number])
                steps += _replacement(trace, writer, step, actions, seen)
            seen += [datasets[name] for name in step.makes if name in datasets]
        task.steps = steps or [Step(do=done.name)]
    return recipe, {name: made for made, name in writer.datasets.items()}


def _relearnt(writer: StepWriter, task: Task, ended: JobEnded) -> Step:
    """Give the loop what it has learnt since, and return its step."""
    assert task.loop is not None
    learnt = task.loop.learnt = ended.loop.learnt
    assumes = loop_assumptions(learnt, task.goal, writer.parameters, writer.said, writer.today)
    return task.steps[0].model_copy(update={"assumes": assumes})


def _actions(journal: Journal, agent: str, repair: Repair) -> list[RecordedAction]:
    task = task_id(repair.task - 1)
    if agent in RENDERERS:
        return rendering(journal, task)
    places = [*(Place(task, *at) for at in repair.places), *repair.actions]
    return [action for place in places if (action := action_at(journal, agent, place))]


def _replacement(
    trace: Trace, writer: StepWriter, old: Step, actions: list[RecordedAction], seen: list[str]
) -> list[Step]:
    """`seen` has the ids of the datasets that there were before the step."""
    bound = {a for a in actions if any(made in writer.datasets for made in a.result.datasets)}
    needed = with_inputs(trace, bound, actions)
    kept = [action for action in actions if action in needed or not _only_reads(action)]
    given = [*texts_in([writer.given.get(name) for name in old.gives])]
    files = {file.id for file in trace.files.values() if file.name in given}
    heir = next((action for action in reversed(kept) if action.call.name == old.do), None)
    steps = []
    for action in kept:
        keeps_cells = action is heir and records_in(old.arguments)
        if not keeps_cells and any(
            copied_cells(action, writer.said, trace.datasets[d]) for d in seen
        ):
            writer.values.picked.add(action)
        steps.append(writer.step(action, read_later(trace, kept) | files))
        if keeps_cells:  # The element has changed, but its value still comes from the record.
            steps[-1].arguments, steps[-1].assumes = old.arguments, old.assumes
    return steps


def _only_reads(action: RecordedAction) -> bool:
    """What the model only read or searched on its way would tie the recipe to a model for good."""
    searches = action.traits.reads_only and "query" in action.call.arguments
    return bool(action.result.datasets) or action.traits.needs_model == "to read" or searches
