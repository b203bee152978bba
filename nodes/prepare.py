"""The first node: read the attachments, recall the conversation, and choose the way in."""

from typing import Any

from ..domain.actions import ActionResult
from ..domain.errors import ActionError
from ..domain.events import Analysis
from ..domain.files import StoredFile
from ..domain.journal import ATTACHMENTS, RUN, Begun, Errand, Performed, Place
from ..domain.state import RunInput, SubTask
from ..llm.tokens import head
from ..prompts import prompt
from ..tools.data.ingest import ingest
from ..tools.general.location import known_location
from .briefing import assign
from .budget import clip
from .context import RunContext
from .perform import record_result
from .replay.offers import offer_recipes
from .rows.unfinished import adopt_unfinished


async def prepare(state: RunInput, context: RunContext) -> dict[str, Any]:
    begun = Analysis(sub_type="analysis_status", step=1, content=context.say("started"))
    await context.journal.record(RUN, Begun(), begun)
    if not context.journal.has(Errand):
        await adopt_unfinished(context)
        await context.journal.record(RUN, Errand(text=await _errand(context)))
    batch: list[SubTask] = []
    if agent := context.profile.solo:
        task = SubTask(
            id="t1",
            agent=agent,
            goal="",
            max_step=context.max_step,
            round=0,
            position=0,
            continues=None,
        )
        await assign(context, task)
        batch = [task]
    fresh: dict[str, Any] = dict.fromkeys(("prompt", "ending", "status", "answer", "result"))
    fresh["is_replay"] = context.scope.replay is not None
    return {**fresh, "run_id": context.run.id, "round": 0, "heard": 0, "batch": batch}


async def _errand(context: RunContext) -> str:
    scope = context.scope
    store = scope.workspace.store
    room = min(scope.decider.room("planner"), scope.decider.room("worker"))
    uploads = [f for f in await store.files.of_run(context.run.id) if f.kind == "upload"]
    attachments = [await _read(context, file, n) for n, file in enumerate(uploads)]
    await offer_recipes(context, len(uploads))
    message = head(scope.goal, room // 4)
    whole = None
    if message != scope.goal:
        whole = f"message-{context.run.id[:4]}.txt"
        await scope.workspace.save_file(whole, scope.goal.encode(), "work")
    return prompt(
        "errand",
        message=message,
        whole=whole,
        earlier=await _earlier(context, room // 8),
        attachments=clip("\n".join(attachments), room // 10),
        location=await known_location(store, scope.settings),
        secrets=scope.secrets.placeholders(),
    )


async def _read(context: RunContext, file: StoredFile, position: int) -> str:
    place = Place(ATTACHMENTS, 1, position)
    if not (done := context.journal.get(Performed, place)):
        try:
            result = await ingest(context.scope, file)
        except ActionError as error:
            warning = context.say("unreadable", name=file.name, cause=error)
            result = ActionResult(text=warning, error=True, warnings=[warning])
        done = await record_result(context, result, "read_attachment", place, 1)
    return done.text


async def _earlier(context: RunContext, budget: int) -> list[dict[str, str]]:
    """Return the session's last exchanges, oldest first."""
    runs = await context.scope.workspace.store.runs.find(
        session_id=context.run.request.session_id,
        created_before=context.run.created_ms,
        limit=min(context.profile.memory_length, max(budget // 200, 1)),
    )
    share = budget // max(len(runs), 1) // 2
    exchanges = []
    for run in reversed(runs):
        if not run.request.recipe:  # whose errand may be a stranger's words
            await context.trust(run.request.message)
        answer = run.outcome.answer or f"({run.status}, without an answer)"
        exchanges.append({"user": clip(run.request.message, share), "answer": clip(answer, share)})
    return exchanges
