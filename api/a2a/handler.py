"""This class answers A2A's requests. Runs are on record already, so it keeps no tasks itself."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from a2a import types
from a2a.helpers import get_data_parts
from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.server.request_handlers.request_handler import RequestHandler, validate_request_params
from a2a.utils import errors
from pydantic import ConfigDict, Field, field_validator

from ...domain.errors import Conflict, HandiworkError, InvalidInput, NotFound
from ...domain.runs import ACTIVE, Name, Run, RunRequest, Text, Wire, checked
from ...runs.engine import Engine
from ..callers import answer, progress_of
from .tasks import first_task, task_of, working

_OPEN = (*ACTIVE, "waiting", "interrupted")


class _Data(Wire):
    """A message's data parts may hold these."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    recipe: Name | None = None
    parameters: dict[str, str] = Field(default={})
    agent: Name | None = None
    answers: dict[str, Text] = Field(default={})

    @field_validator("parameters", "answers", mode="before")
    @classmethod
    def _whole_numbers(cls, given: Any) -> Any:
        """Protocol buffers have only floats, and a page must not be given 3.0 for 3."""
        if not isinstance(given, dict):
            return given
        return {
            k: int(v) if isinstance(v, float) and v.is_integer() else v for k, v in given.items()
        }


@contextmanager
def _in_a2a_terms(
    conflict: type[errors.A2AError] = errors.UnsupportedOperationError,
) -> Iterator[None]:
    kinds = {
        NotFound: errors.TaskNotFoundError,
        InvalidInput: errors.InvalidParamsError,
        Conflict: conflict,
    }
    try:
        yield
    except HandiworkError as error:
        raise kinds.get(type(error), errors.InternalError)(str(error)) from None


class RunHandler(RequestHandler):
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @validate_request_params
    async def on_message_send(
        self, params: types.SendMessageRequest, context: ServerCallContext
    ) -> types.Task:
        with _in_a2a_terms():
            run = await self._take(params.message)
            if not params.configuration.return_immediately:
                async for _ in progress_of(self._engine, run):
                    pass
            return await task_of(self._engine, run.id)

    @validate_request_params
    async def on_message_send_stream(
        self, params: types.SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        with _in_a2a_terms():
            async for event in self._stream(await self._take(params.message)):
                yield event

    @validate_request_params
    async def on_subscribe_to_task(
        self, params: types.SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        with _in_a2a_terms():
            async for event in self._stream(await self._open_run(params.id)):
                yield event

    @validate_request_params
    async def on_get_task(
        self, params: types.GetTaskRequest, context: ServerCallContext
    ) -> types.Task:
        with _in_a2a_terms():
            return await task_of(self._engine, params.id)

    @validate_request_params
    async def on_cancel_task(
        self, params: types.CancelTaskRequest, context: ServerCallContext
    ) -> types.Task:
        with _in_a2a_terms(errors.TaskNotCancelableError):
            await self._engine.cancel((await self._open_run(params.id)).id)
            return await task_of(self._engine, params.id)

    async def on_list_tasks(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise errors.UnsupportedOperationError

    async def _no_push(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise errors.PushNotificationNotSupportedError

    on_get_extended_agent_card = on_list_tasks
    on_create_task_push_notification_config = on_get_task_push_notification_config = _no_push
    on_list_task_push_notification_configs = on_delete_task_push_notification_config = _no_push

    async def _open_run(self, run_id: str) -> Run:
        if (run := await self._engine.reader.get(run_id)).status not in _OPEN:
            raise Conflict(f"Run {run_id} has already ended: it is {run.status}.")
        return run

    async def _take(self, message: types.Message) -> Run:
        """Start a run, or pass the message to the one that it names."""
        text = "\n".join(part.text for part in message.parts if part.text) or None
        given = get_data_parts(message.parts)
        if not all(isinstance(each, dict) for each in given):
            raise InvalidInput("parts", "a data part must be an object")
        data = checked(_Data, **{key: value for each in given for key, value in each.items()})
        if any(part.HasField("url") for part in message.parts):
            raise errors.ContentTypeNotSupportedError("Send a file's bytes, and not its URL.")
        raw = [part for part in message.parts if part.HasField("raw")]
        if message.task_id:
            if raw:
                raise InvalidInput("parts", "only a task's first message can have files")
            return await self._carry_on(message, text, data.answers)
        upload = self._engine.files.upload
        request = checked(
            RunRequest,
            message=text or data.recipe,
            recipe=data.recipe,
            parameters=data.parameters,
            aiAgentId=data.agent,
            sessionId=message.context_id or None,
            files=[(await upload(part.filename, part.raw)).id for part in raw],
        )
        return await self._engine.start(request)

    async def _carry_on(
        self, message: types.Message, text: str | None, answers: dict[str, str]
    ) -> Run:
        run = await self._open_run(message.task_id)
        if message.context_id not in ("", run.request.session_id):
            raise InvalidInput("contextId", "is not that of the task")
        if run.status in ACTIVE and text:
            return await self._engine.send(run.id, text)
        return await answer(self._engine, run.id, text, answers)

    async def _stream(self, run: Run) -> AsyncGenerator[Event]:
        yield first_task(run)
        async for _, line in progress_of(self._engine, run):
            yield working(run, line)
        task = await task_of(self._engine, run.id)
        ids: dict[str, Any] = {"task_id": task.id, "context_id": task.context_id}
        for artifact in task.artifacts:
            yield types.TaskArtifactUpdateEvent(**ids, artifact=artifact, last_chunk=True)
        yield types.TaskStatusUpdateEvent(**ids, status=task.status, metadata=task.metadata)
