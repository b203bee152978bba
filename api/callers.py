"""What the MCP and A2A servers share: reports of runs, pages of rows, and a caller's answers."""

from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import quote

from ..domain.callers import CALLED_BY, DatasetPage, DeliveredFile, OpenQuestion, RunReport
from ..domain.datasets import Dataset
from ..domain.errors import Conflict, InvalidInput
from ..domain.runs import ACTIVE, RESUMABLE, Answer, Prompt, ResumeRequest, Run
from ..domain.views import DatasetSummary, RunDetail, SourceView
from ..runs.engine import Engine

_DATASETS_SHOWN = 3
_FIRST_ROWS, _FIRST_CHARACTERS = 20, 6000
_PAGE_CHARACTERS = 40_000
_MOST_SOURCES = 10
_MOST_CALLERS = 8
_QUIET = {"answer_delta", "analysis_history", "analysis_task_status", "score", "pass"}


async def report_of(engine: Engine, run_id: str, *, with_paths: bool = False) -> RunReport:
    run = await engine.reader.detail(run_id)
    url = link_to(engine, run.session_id)
    older, newest = run.datasets[:-_DATASETS_SHOWN], run.datasets[-_DATASETS_SHOWN:]
    pages = [_unread(summary) for summary in older]
    for summary in newest:
        dataset = await engine.reader.dataset(run_id, summary.id)
        pages.append(page_of(dataset, 0, _FIRST_ROWS, _FIRST_CHARACTERS))
    files = [DeliveredFile(**dict(file)) for file in run.artifacts]
    for file in files if with_paths else ():
        file.path = str(await engine.files.path(file.id))
    return RunReport(
        run_id=run.id,
        session_id=run.session_id,
        status=run.status,
        advice=_advice(run, url),
        answer=run.answer,
        error=run.error,
        figures=await engine.figures(run_id) if run.answer else [],
        questions=_open(run.questions, "question"),
        approvals=_open(run.questions, "approval"),
        datasets=pages,
        files=files,
        url=url,
    )


def link_to(engine: Engine, session_id: str) -> str:
    return f"{engine.settings.link_base}/#/c/{quote(session_id, safe='')}"


def page_of(dataset: Dataset, offset: int, limit: int, room: int = _PAGE_CHARACTERS) -> DatasetPage:
    """A page ends early where its text would fill `room`, but it always has one row."""
    end = offset
    while end < min(offset + limit, len(dataset.rows)):
        room -= len(str(dataset.rows[end]))
        if room < 0 and end > offset:
            break
        end += 1
    receipts = dataset.receipts[offset:end]
    cited = list(dict.fromkeys(receipt.source for row in receipts for receipt in row))
    return DatasetPage(
        id=dataset.id,
        title=dataset.title,
        columns=dataset.columns,
        row_count=len(dataset.rows),
        complete=dataset.complete,
        notes=dataset.notes,
        offset=offset,
        rows=dataset.rows[offset:end],
        next_offset=end if end < len(dataset.rows) else None,
        unverified=[
            [row, column]
            for row, cells in enumerate(receipts)
            for column, receipt in enumerate(cells)
            if not receipt.verified
        ],
        sources=[
            SourceView(**dataset.sources[n].model_dump(mode="json")) for n in cited[:_MOST_SOURCES]
        ],
    )


async def progress_of(engine: Engine, run: Run) -> AsyncIterator[tuple[int, str]]:
    """Yield a rising number and a line for what the run does from now on, until it stops."""
    async for logged in engine.reader.follow(run.id, run.last_seq):
        event = logged.parse()
        if event.content and not event.completed and event.sub_type not in _QUIET:
            yield event.seq, " ".join(event.content.split())[:200]


async def answer(engine: Engine, run_id: str, text: str | None, by_id: dict[str, str]) -> Run:
    """Resume the run with a program's answers. No approval is granted or refused by them."""
    run = await engine.reader.get(run_id)
    if not (prompts := run.outcome.questions) and not by_id:
        return await engine.resume(run_id, ResumeRequest(answer=text))
    ids = [prompt.id for prompt in prompts if prompt.kind == "question"]
    if prompts and (not ids or by_id.keys() & {p.id for p in prompts if p.kind == "approval"}):
        raise Conflict(_for_a_person(link_to(engine, run.request.session_id), run_id))
    if text is not None and (by_id or len(ids) > 1):
        raise InvalidInput("answers", f"answer each question by its id: {', '.join(ids)}")
    given = by_id or dict.fromkeys(ids, text)
    answers = {id_: Answer(answer=words) for id_, words in given.items()}
    return await engine.resume(run_id, ResumeRequest(answers=answers))


async def callers_in(engine: Engine, metadata: dict[str, Any]) -> list[str]:
    """Return the runs that have led to a call, or raise Conflict if one of them is our own."""
    given = metadata.get(CALLED_BY)
    callers = [each for each in given if isinstance(each, str)] if isinstance(given, list) else []
    if len(callers) >= _MOST_CALLERS:
        raise Conflict(f"This call has already passed through {len(callers)} runs.")
    for run_id in callers:
        if run_id in [run.id for run in await engine.reader.find(id_prefix=run_id, limit=1)]:
            raise Conflict("A run cannot call its own server. Do this with your other actions.")
    return callers


def _unread(summary: DatasetSummary) -> DatasetPage:
    first = 0 if summary.row_count else None
    return DatasetPage(
        **dict(summary), offset=0, rows=[], next_offset=first, unverified=[], sources=[]
    )


def _open(prompts: list[Prompt], kind: str) -> list[OpenQuestion]:
    return [OpenQuestion(id=each.id, text=each.text) for each in prompts if each.kind == kind]


def _advice(run: RunDetail, url: str) -> str | None:
    if run.status in ACTIVE:
        return "The run is still at work. Ask for it again by its id, and do not start it anew."
    if kinds := {prompt.kind for prompt in run.questions}:
        said = ["The run waits for an answer to its questions."] * ("question" in kinds)
        return " ".join(said + [_for_a_person(url, run.id)] * ("approval" in kinds))
    if run.status in RESUMABLE and run.status != "failed":
        return "The run has stopped before its end. Answering it makes it go on."
    return None


def _for_a_person(url: str, run_id: str) -> str:
    return (
        f"Only a person can approve. Ask your user to open {url} while Handiwork is serving, "
        f"or to run `handiwork resume {run_id}`."
    )
