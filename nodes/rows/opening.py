"""`for_each`: the planner's action, and setting up the job that it asks for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from ...domain.actions import ActionResult
from ...domain.errors import ActionError, NotFound
from ...domain.jobs import MAX_ROWS, Job, JobEnded, JobKey
from ...domain.journal import Place
from ...domain.procedures import Loop
from ...domain.state import SubTask
from ...prompts import prompt
from ...store.rows import entries_of_session
from ...tools.action import Action, action
from ...tools.data.build import unique_names
from ...tools.environment import Environment
from ..context import RunContext
from ..delegation import one_of
from .sheet import with_exact_names
from .words import say

FOR_EACH = "for_each"


def for_each_action(agents: Sequence[str]) -> Action:
    """Make the action. Only its schema is used, because the graph's edges carry it out."""

    @action(effect="delegates", among={"dataset": "dataset"})
    async def for_each(
        _: Environment,
        dataset: str,
        agent: Annotated[str, *one_of(agents)],
        sub_task: Annotated[str, Field(min_length=1)],
        fields: Annotated[list[str], Field(max_length=50)] | None = None,
        max_step: int = 8,
        retry: bool | None = None,
    ) -> ActionResult:
        return ActionResult(text=sub_task)

    return replace(for_each, schema={**for_each.schema, "description": prompt("for_each")})


async def plan_job(
    context: RunContext, arguments: dict[str, Any], task_id: str, at: Place
) -> SubTask:
    """Set up the job that the planner asks for, and return its sub-task. Raises ActionError."""
    task = SubTask(
        id=task_id,
        agent=arguments["agent"],
        goal=arguments["sub_task"],
        max_step=min(max(arguments["max_step"], 1), context.max_budget),
        round=at.step,
        position=at.position,
        continues=None,
        loop=True,
    )
    fields = unique_names(filter(None, map(str.strip, arguments["fields"] or [])))
    loop = Loop(
        dataset=arguments["dataset"].strip().lower(), fields=fields, max_step=task["max_step"]
    )
    if not context.journal.has(Job, Place(task_id)):
        job = await _job(context, task, loop, {})
        await context.journal.record(
            Place(task_id), await _as_retry(context, job, arguments["retry"])
        )
    return task


async def open_job(
    context: RunContext, task: SubTask, loop: Loop, *, values: Mapping[str, str], has_model: bool
) -> None:
    """Set up a replay's job, whose stored ways are trusted at once. Raises ActionError."""
    if not context.journal.has(Job, Place(task["id"])):
        job = await _job(context, task, loop, values)
        job.is_replay, job.has_model = True, has_model
        await context.journal.record(Place(task["id"]), job)


async def _job(context: RunContext, task: SubTask, loop: Loop, values: Mapping[str, str]) -> Job:
    workspace, language = context.scope.workspace, context.scope.language
    outline = next((d for d in await workspace.datasets() if d.id == loop.dataset), None)
    if outline is None:
        raise ActionError(f"Not started: no dataset has the id {loop.dataset}.")
    if not 0 < outline.row_count <= MAX_ROWS:
        raise ActionError(
            f"Not started: {outline.id} has {outline.row_count:,} rows, "
            f"and for_each takes 1 to {MAX_ROWS:,}."
        )
    return Job(
        agent=task["agent"],
        goal=with_exact_names(task["goal"], outline, values),
        loop=loop,
        title=say(language, "title", title=outline.title),
        rows=outline.row_count,
        language=language,
        values=dict(values),
        heard=len(await context.corrections()),
    )


async def _as_retry(context: RunContext, job: Job, retry: bool | None) -> Job:
    """Make the job carry on from an earlier one over the same rows, so that none is sent twice."""
    if retry is False or not (earlier := await _latest_over(context, job.loop.dataset)):
        if retry:
            raise ActionError(f"Not started: no earlier for_each has used {job.loop.dataset}.")
        return job
    key, old, ended = earlier
    same_fields = old.loop.fields == job.loop.fields
    is_same = same_fields and (old.agent, old.goal) == (job.agent, job.goal)
    if retry is None and ended.tally.all_done and not (is_same and key[0] == context.run.id):
        return job
    if ended.tally.failed + ended.tally.skipped == 0 and (retry or is_same):
        raise ActionError(f"Not started: no row of {ended.result} failed or was skipped.")
    if retry is None and not is_same:
        if not same_fields:
            return job
        raise ActionError(
            f"Not started: {ended.tally.done} of these rows are done already, in {ended.result}. "
            "Set retry to true for the failed and skipped rows alone, or to false for all of them."
        )
    try:
        given = (await context.scope.workspace.dataset(old.loop.dataset)).outline()
    except NotFound as error:
        raise ActionError(f"Not started: {error}") from None
    loop = old.loop.model_copy(update={"max_step": job.loop.max_step})
    loop.learnt = ended.loop.learnt if is_same else job.loop.learnt
    return job.model_copy(
        update={
            "goal": with_exact_names(job.goal, given, {}),
            "loop": loop,
            "title": old.title,
            "retries": [*old.retries, key],
        }
    )


async def _latest_over(context: RunContext, dataset: str) -> tuple[JobKey, Job, JobEnded] | None:
    """Return the latest job of those that read or made this dataset, or that retried one."""
    workspace = context.scope.workspace
    database, session = workspace.store.database, workspace.session_id
    jobs = {(run, task): job for run, task, job in await entries_of_session(database, session, Job)}
    latest = None
    for _, _, ended in await entries_of_session(database, session, JobEnded):
        job = jobs.get(ended.job)
        if job and (
            dataset in (job.loop.dataset, ended.result) or (latest and latest[0] in job.retries)
        ):
            latest = ended.job, job, ended
    return latest
