"""An approval is put to the person at the client, by elicitation, and never to its model."""

import asyncio
from contextlib import suppress

import anyio
from mcp import McpError, types
from mcp.server.session import ServerSession

from ...domain.errors import HandiworkError
from ...domain.runs import Answer, Prompt, ResumeRequest, Run
from ...runs.engine import Engine

_FORM = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Approve / 批准", "default": False}},
    "required": ["approve"],
}


class Approvals:
    """A person may take longer than a tool waits, so the asking outlives the call that began it."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._asking: dict[str, asyncio.Task[bool]] = {}

    async def ask(self, session: ServerSession, call: types.RequestId, run: Run) -> bool:
        """Ask for the run's open approvals, if the client can, and say whether any was decided."""
        prompts = [prompt for prompt in run.outcome.questions if prompt.kind == "approval"]
        if not prompts or not _shows_forms(session):
            return False
        if run.id not in self._asking:
            self._asking[run.id] = task = asyncio.create_task(
                self._ask(session, call, run, prompts)
            )
            task.add_done_callback(lambda _: self._asking.pop(run.id))
        asking = self._asking[run.id]
        while not asking.done():
            await asyncio.wait([asking], timeout=1)
            if not asking.done() and (await self._engine.reader.get(run.id)).attempt != run.attempt:
                asking.cancel()  # It has been decided elsewhere, such as in the UI.
                await asyncio.wait([asking])
        return asking.cancelled() or asking.result()

    def close(self) -> None:
        for task in self._asking.values():
            task.cancel()

    async def _ask(
        self, session: ServerSession, call: types.RequestId, run: Run, prompts: list[Prompt]
    ) -> bool:
        answers: dict[str, Answer] = {}
        with suppress(McpError, ValueError, anyio.ClosedResourceError, anyio.BrokenResourceError):
            for prompt in prompts:
                reply = await session.elicit_form(prompt.text, _FORM, call)
                if reply.action == "cancel":  # Dismissing the form decides nothing.
                    break
                ticked = (reply.content or {}).get("approve") is True
                answers[prompt.id] = Answer(approve=reply.action == "accept" and ticked)
        with suppress(HandiworkError):
            # What the person saw must be what the run is still asking.
            if answers and (await self._engine.reader.get(run.id)).attempt == run.attempt:
                await self._engine.resume(run.id, ResumeRequest(answers=answers))
                return True
        return False


def _shows_forms(session: ServerSession) -> bool:
    can = session.client_params.capabilities.elicitation if session.client_params else None
    return can is not None and (can.form is not None or can.url is None)
