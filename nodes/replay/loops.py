"""A recipe's loop is a job for the `rows` graph, which starts with what was learnt before."""

from ...domain.errors import ActionError
from ...domain.jobs import Job, JobEnded
from ...domain.journal import Place, Repair
from ...domain.procedures import Learnt
from ...domain.state import SubTask
from ..rows.opening import open_job
from .replay import Replay


async def begin_loop(replay: Replay, position: int, sub_task: SubTask) -> SubTask:
    """Set up the task's job, and return the sub-task that the `rows` graph gets."""
    context, task = replay.context, replay.recipe.tasks[position]
    assert task.loop is not None
    step, where = task.steps[0], replay.label(position, 0)
    loop = task.loop.model_copy(update={"dataset": replay.text(task.loop.dataset)})
    if problem := replay.unmet_assumption(step):
        loop.learnt = Learnt()
    if not loop.learnt.ways:
        replay.require_model(where, problem or replay.say(step.needs_model or "to read"))
    sub_task.update(loop=True, max_step=loop.max_step)
    values = replay.request.values
    try:
        await open_job(context, sub_task, loop, values=values, has_model=context.scope.has_model)
    except ActionError as error:
        raise replay.stopped(where, str(error)) from None
    return sub_task


async def end_loop(replay: Replay, position: int) -> None:
    """Name a finished loop's result. What the model had to teach it counts as a repair."""
    journal, place = replay.context.journal, Place(replay.task_id(position))
    if (ended := journal.get(JobEnded, place)) is None:
        return
    await replay.bind(dict.fromkeys(replay.recipe.tasks[position].steps[0].makes, ended.result))
    stored = journal.require(Job, place).loop.learnt
    if (
        stored.ways
        and ended.loop.learnt.ways
        and ended.loop.learnt != stored
        and journal.spent.calls
    ):
        repair = Repair(task=position + 1, step=1, problem=replay.say("relearnt"))
        await journal.record(replay.place, repair)
