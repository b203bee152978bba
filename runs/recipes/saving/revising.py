"""A recipe's next version: the same, but for the steps that the model repaired in a replay."""

import asyncio
from datetime import datetime

from ....domain.errors import Conflict
from ....domain.journal import Place, Repair
from ....domain.recipes import Recipe, ReplayRequest, Step, texts_in
from ....domain.runs import Run
from ....store.journal import Journal
from ....store.store import Store
from ..blanks import escaped
from ..deeds import RENDER, Deed, deed_at
from ..replay.ledger import Ledger
from .pruning import with_inputs
from .recording import read_later
from .steps import StepWriter
from .trace import Trace, empty_trace, journal_of, rendering


async def revise(store: Store, run: Run, order: ReplayRequest) -> tuple[Recipe, dict[str, str]]:
    """The recipe, and the id that each of its datasets had in the run."""
    journal = await journal_of(store, run)
    return await asyncio.to_thread(_revise, await empty_trace(store, run), journal, order)


def _revise(trace: Trace, journal: Journal, order: ReplayRequest) -> tuple[Recipe, dict[str, str]]:
    ledger, recipe = Ledger(journal), order.saved.recipe.model_copy(deep=True)
    if not (repairs := ledger.repairs()):
        raise Conflict(
            f"Run {trace.run.id} replayed {recipe.name} as it is, so there is nothing new to save."
        )
    today = datetime.fromtimestamp(trace.run.created_ms / 1000).date()
    writer = StepWriter(trace, trace.run.request.message, order.values, today)
    bound = ledger.bound()
    labels = {escaped(old): escaped(new) for old, new in ledger.labels().items()}
    datasets = {name: value for name, value in bound.items() if value in trace.datasets}
    writer.datasets = {made: name for name, made in datasets.items()}
    writer.given = {name: value for name, value in bound.items() if name not in datasets}
    writer.taken |= {name for task in recipe.tasks for step in task.steps for name in step.makes}
    for number, task in enumerate(recipe.tasks, 1):
        own = {repair.step: repair for repair in repairs if repair.task == number}
        if not task.continues:
            writer.begin_tabs()
        steps: list[Step] = []
        for position, step in enumerate(task.steps, 1):
            if position in own:
                steps += _replacement(trace, writer, step, _deeds(journal, own[position], step))
            else:
                for element in step.find.values():
                    element.form = [labels.get(old, old) for old in element.form]
                writer.follow(step)
                steps.append(step)
        task.steps = steps or [Step(do="done")]
    return recipe, {name: made for made, name in writer.datasets.items()}


def _deeds(journal: Journal, repair: Repair, step: Step) -> list[Deed]:
    task = f"t{repair.task}"
    if step.do == RENDER:
        return rendering(journal, task)
    return [deed for at in repair.places if (deed := deed_at(journal, Place(task, *at)))]


def _replacement(trace: Trace, writer: StepWriter, old: Step, deeds: list[Deed]) -> list[Step]:
    bound = {d for d in deeds if any(made in writer.datasets for made in d.result.datasets)}
    needed = with_inputs(trace, bound, deeds)
    # What the model only read on its way would tie the recipe to a model for good.
    idle = [
        d for d in deeds if d.result.datasets or d.call.name in ("extract_content", "web_search")
    ]
    kept = [deed for deed in deeds if deed in needed or deed not in idle]
    files = {
        file.id
        for file in trace.files.values()
        if file.name in texts_in([writer.given.get(n) for n in old.gives])
    }
    return [writer.step(deed, read_later(trace, kept) | files) for deed in kept]
