"""The commands that carry runs out: run, resume and serve."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..domain.errors import InvalidInput
from .common import AsJson, Headed, RunId, configure, finish, full_run_id

if TYPE_CHECKING:
    from ..domain.runs import Run
    from ..runs.engine import Engine

app = typer.Typer()


@app.command()
def run(
    task: Annotated[str, typer.Argument(help="The errand, in Chinese or English.")],
    agent: Annotated[str, typer.Option(help="An agent profile: auto, browser, tools…")] = "auto",
    session: Annotated[str | None, typer.Option(help="Share memory and datasets.")] = None,
    max_step: Annotated[int | None, typer.Option(min=1, max=100)] = None,
    file: Annotated[
        list[Path] | None, typer.Option(exists=True, dir_okay=False, help="Attach a file.")
    ] = None,
    schema: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A JSON Schema for the result.")
    ] = None,
    profile: Annotated[str | None, typer.Option(help="Whose logins; `clean` for none.")] = None,
    headed: Headed = False,
    as_json: AsJson = False,
) -> None:
    """Do an errand."""
    from ..domain.runs import RunRequest, checked

    async def main() -> int:
        request = checked(
            RunRequest,
            message=task,
            aiAgentId=agent,
            sessionId=session,
            maxStep=max_step,
            browserProfile=profile,
            resultSchema=schema and _read_json(schema),
        )

        async def begin(engine: "Engine") -> "Run":
            from .offer import offer_model

            if not as_json:
                await offer_model(engine, agent)
            uploads = [(await engine.files.upload_path(path)).id for path in file or []]
            return await engine.start(request.model_copy(update={"files": uploads}))

        from .follow import follow

        return await follow(configure(headed=headed or None), begin, as_json=as_json)

    raise typer.Exit(finish(main()))


@app.command()
def resume(
    run_id: RunId,
    answer: Annotated[str | None, typer.Option(help="An answer, a reason or a correction.")] = None,
    approve: Annotated[bool | None, typer.Option("--approve/--reject")] = None,
    allow_form: Annotated[
        bool, typer.Option("--allow-form", help="Approve, and allow this form for the whole run.")
    ] = False,
    question: Annotated[str | None, typer.Option(help="Which, if several are open.")] = None,
    headed: Headed = False,
    as_json: AsJson = False,
) -> None:
    """Continue a run that was interrupted, failed, or waits for you."""
    from ..domain.runs import Answer, ResumeRequest

    async def begin(engine: "Engine") -> "Run":
        found = await engine.reader.get(await full_run_id(engine, run_id))
        request = ResumeRequest(answer=answer)
        if question or allow_form or approve is not None:
            ids = [question] if question else [q.id for q in found.outcome.questions]
            if len(ids) != 1:
                raise InvalidInput("--question", f"name one of: {', '.join(ids) or 'none is open'}")
            if allow_form and approve is False:
                raise InvalidInput("--allow-form", "cannot be given with --reject")
            given = Answer(answer=answer, approve=allow_form or approve, allow_form=allow_form)
            request = ResumeRequest(answers={ids[0]: given})
        return await engine.resume(found.id, request)

    async def main() -> int:
        from .follow import follow

        return await follow(configure(headed=headed or None), begin, as_json=as_json)

    raise typer.Exit(finish(main()))


@app.command()
def serve(
    host: Annotated[str | None, typer.Option(show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(show_default="8091")] = None,
    headed: Headed = False,
) -> None:
    """Serve the web UI and the HTTP API."""

    async def main() -> None:
        settings = configure(serving=True, host=host, port=port, headed=headed or None)
        from ..api import server

        await server.serve(settings)

    finish(main())


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InvalidInput("--schema", f"{path} is not JSON: {error}") from None
