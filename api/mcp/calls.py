"""This class carries out one call of a tool."""

import asyncio
from contextlib import suppress
from typing import Any

from mcp import McpError, types
from mcp.server.session import ServerSession
from mcp.shared.context import RequestContext

from ...domain.callers import DatasetPage, RunReport
from ...domain.runs import ACTIVE, Run, RunRequest, checked
from ...runs.engine import Engine
from ..callers import answer, callers_in, page_of, progress_of, report_of
from .approvals import Approvals
from .tools import (
    ARGUMENTS,
    FILES,
    AnswerRun,
    Attachments,
    CancelRun,
    GetDataset,
    GetRun,
    StartErrand,
    tool_name,
)

# Most clients give a call up after 60 seconds.
WAIT_SECONDS = 50


class ToolCall:
    def __init__(
        self, engine: Engine, context: RequestContext[ServerSession, Approvals], *, is_local: bool
    ) -> None:
        self._engine = engine
        self._context = context
        self._is_local = is_local

    async def result(self, name: str, given: dict[str, Any]) -> RunReport | DatasetPage:
        engine, meta = self._engine, self._context.meta
        callers = await callers_in(engine, (meta.model_extra if meta else None) or {})
        match checked(ARGUMENTS[name], **given) if name in ARGUMENTS else None:
            case StartErrand() as errand:
                fields = {"aiAgentId": errand.agent, "sessionId": errand.session}
                run = await self._start(errand, message=errand.message, calledBy=callers, **fields)
            case GetDataset() as page:
                dataset = await engine.reader.dataset(page.run_id, page.dataset_id)
                return page_of(dataset, page.offset, page.limit)
            case GetRun(run_id=run_id, wait=False):
                return await self._report(run_id)
            case GetRun(run_id=run_id):
                run = await engine.reader.get(run_id)
            case AnswerRun() as reply:
                run = await answer(engine, reply.run_id, reply.answer, reply.answers)
            case CancelRun(run_id=run_id):
                return await self._report((await engine.cancel(run_id)).id)
            case _:
                run = await self._replay(name, given, callers)
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS):
                await self._until_stopped(run)
        return await self._report(run.id)

    async def _replay(self, name: str, given: dict[str, Any], callers: list[str]) -> Run:
        recipes = [saved.recipe for saved in await self._engine.recipes.all()]
        recipe = next((r for r in recipes if name in (tool_name(r), f"recipe_{r.name}")), None)
        if recipe is None:
            raise McpError(
                types.ErrorData(code=types.INVALID_PARAMS, message=f"No tool is {name}.")
            )
        parameters = {
            key: value for key, value in given.items() if key != FILES and value is not None
        }
        attached = checked(Attachments, files=given.get(FILES))
        fields = {"recipe": recipe.name, "parameters": parameters, "calledBy": callers}
        return await self._start(attached, message=recipe.errand, **fields)

    async def _start(self, attached: Attachments, **fields: Any) -> Run:
        upload = self._engine.files.upload
        files = [(await upload(file.name, file.content)).id for file in attached.files]
        return await self._engine.start(checked(RunRequest, files=files, **fields))

    async def _until_stopped(self, run: Run) -> None:
        context = self._context
        await self._tell(run.last_seq, f"Run {run.id}")
        while True:
            if run.status in ACTIVE:
                async for number, line in progress_of(self._engine, run):
                    await self._tell(number, line)
                run = await self._engine.reader.get(run.id)
            if not await context.lifespan_context.ask(context.session, context.request_id, run):
                return
            run = await self._engine.reader.get(run.id)

    async def _tell(self, number: int, line: str) -> None:
        context = self._context
        if context.meta and context.meta.progressToken is not None:
            await context.session.send_progress_notification(
                context.meta.progressToken, number, None, line, str(context.request_id)
            )

    async def _report(self, run_id: str) -> RunReport:
        return await report_of(self._engine, run_id, with_paths=self._is_local)
