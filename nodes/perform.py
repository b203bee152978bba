"""The one way that an action runs: approved, journalled, masked and cut to size."""

import asyncio
import logging

from ..domain.actions import ActionResult, Call, Observation
from ..domain.errors import (
    ActionError,
    ContentRefused,
    ContextOverflow,
    HandiworkError,
    InvalidInput,
    LimitReached,
    NotFound,
    UnusableReply,
)
from ..domain.events import ActionEnded, DatasetMade, FileMade, Note
from ..domain.journal import Answered, Decision, Performed, Place, Started
from ..domain.runs import Prompt
from ..llm.tokens import head
from ..prompts import prompt, untrusted
from ..tools.action import Action
from ..tools.environment import Environment
from .approval import check_approval
from .budget import tokens
from .context import RunContext
from .control import Asking
from .markdown import excerpt
from .records import ACTING

log = logging.getLogger(__name__)

SETBACKS = (
    ActionError,
    ContentRefused,
    ContextOverflow,
    InvalidInput,
    LimitReached,
    NotFound,
    UnusableReply,
)
"""These end an action or a sub-task. Our other errors stop the run until the cause is fixed."""

_RESULT_TOKENS = 1500


async def perform(
    context: RunContext,
    environment: Environment,
    action: Action,
    call: Call,
    place: Place,
    event_step: int | None,
) -> Performed | Prompt:
    """Return the action's result, from the journal if it is there, or a person's prompt first.

    Without an `event_step`, as for the rows that code does, the action makes no event of its own.
    If it also only reads, it is not stored: after a crash, its row is begun again.
    """
    if known := context.journal.get(Performed, place):
        return known
    try:
        outcome = await _attempt(context, environment, action, call, place, event_step)
    except SETBACKS as error:
        outcome = ActionResult(text=str(error), error=True)
    except TimeoutError:
        outcome = Performed(
            text="It ran out of time: outcome unknown.", error=True, outcome_unknown=True
        )
    except HandiworkError:
        raise
    except Exception as error:
        log.exception("The action %s failed", call.name)
        outcome = ActionResult(text=f"Failed with {type(error).__name__}: {error}", error=True)
    if isinstance(outcome, Prompt):
        return outcome
    outcome.writes[:0] = environment.late_writes()
    return await record_result(context, outcome, call.name, place, event_step)


async def is_overruled(context: RunContext, place: Place) -> bool:
    """Say whether the user has spoken or acted since this action was decided, or approved."""
    if (decision := context.journal.get(Decision, place.of_step)) is None:
        return False
    answered = context.journal.get(Answered, label=place.id)
    return (answered or decision).heard < await context.inputs_so_far()


def overruled() -> Performed:
    text = prompt("overruled")
    return Performed(text=text, shown=text, error=True, changed=True, overruled=True)


def outcome_unknown() -> Performed:
    """Return the result of a write that was cut off by a crash."""
    return Performed(text=prompt("outcome_unknown"), changed=True, outcome_unknown=True)


def _is_fleeting(place: Place, started: Started | None, event_step: int | None) -> bool:
    """Say whether the action is a pure read that code does for a row."""
    return event_step is None and place.row > 0 and started is not None and not started.may_write


async def _attempt(
    context: RunContext,
    environment: Environment,
    action: Action,
    call: Call,
    place: Place,
    event_step: int | None,
) -> ActionResult | Prompt:
    started = context.journal.get(Started, place)
    if started and started.may_write:
        return outcome_unknown()
    clearing = check_approval(context, environment, action, call, place)
    if action.reads_only:
        cleared = await clearing
    else:
        _, cleared = await asyncio.gather(environment.save(), clearing)
    # This comes as late as it can. A question that has been put keeps its answer.
    if not started and await is_overruled(context, place):
        return overruled()
    if isinstance(cleared, Prompt):
        return cleared
    call, intent = cleared
    may_write = not action.reads_only or intent.risk is not None
    if may_write and action.reads_only:
        await environment.save()
    page = context.pages.get(place.task) or Observation("")
    started = Started(call=call, intent=intent, may_write=may_write, url=page.url, title=page.title)
    if _is_fleeting(place, started, event_step):
        context.journal.hold(place, started)
    else:
        await context.journal.record(place, started)
    ACTING.set(place)
    environment.begin(action, intent)
    limit = context.scope.settings.max_run_seconds
    async with asyncio.timeout(limit and limit - context.journal.seconds):
        result = await action.run(environment, **action.validate(call.arguments))
    if may_write:  # or a crash could restore a page from before a recorded result
        await environment.save()
    if not isinstance(result, Asking):
        return result
    if (reply := context.journal.get(Answered, label=place.id)) is None:
        await environment.save_for_a_person()
        return Prompt(id=place.id, kind="question", text=result.text, task=place.task)
    said = reply.answer or "Carry on."
    return Performed(text=said, shown=f"The user answered: {said}", changed=True)


async def record_result(
    context: RunContext, result: ActionResult, name: str, place: Place, event_step: int | None
) -> Performed:
    done = Performed.model_validate(dict(result))
    done.text = context.clean(done.text)
    done.writes = [
        write.model_copy(
            update={"what": context.clean(write.what), "detail": context.clean(write.detail)}
        )
        for write in done.writes
    ]
    for warning in done.warnings:
        await context.warn(warning, event_step or 1)
    done.warnings = []
    if done.success is None and not done.shown:
        done.text = await _preview(context, done.text, place)
        done.shown = untrusted(done.text)
    if _is_fleeting(place, context.journal.get(Started, place), event_step) and not done.writes:
        context.journal.hold(place, done)
        return done
    if event_step is None:
        await context.journal.record(place, done)
        return done
    notes: list[Note] = [
        ActionEnded(
            step=event_step,
            content=excerpt(done.text),
            task=place.task,
            task_step=place.step,
            position=place.position,
            action=name,
            error=done.error,
        )
    ]
    if done.datasets:
        made = [d for d in await context.scope.workspace.datasets() if d.id in done.datasets]
        done.shown += "\n" + prompt("datasets", datasets=made)
        notes += [
            DatasetMade(
                step=event_step,
                content=excerpt(d.title),
                task=place.task,
                id=d.id,
                rows=d.row_count,
            )
            for d in made
        ]
    notes += await _file_notes(context, done.files, place.task, event_step)
    await context.journal.record(place, done, *notes)
    return done


async def _preview(context: RunContext, text: str, place: Place) -> str:
    if len(text) <= _RESULT_TOKENS // 3 or tokens(text[: _RESULT_TOKENS * 10]) <= _RESULT_TOKENS:
        return text
    name = f"result-{place.id}-{context.run.id[:4]}.txt"
    await context.scope.workspace.save_file(name, text.encode(), "result")
    return prompt("preview", start=head(text, _RESULT_TOKENS * 2 // 3), size=len(text), name=name)


async def _file_notes(context: RunContext, ids: list[str], task: str, step: int) -> list[Note]:
    files = [await context.scope.workspace.store.files.get(file_id) for file_id in ids]
    return [
        FileMade(
            step=step,
            content=context.cite(file),
            task=task,
            url=context.link(file),
            **file.model_dump(include={"id", "name", "title", "media_type"}),
        )
        for file in files
        if file.kind in ("artifact", "download")
    ]
