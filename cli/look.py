"""The commands that look at runs, whichever process carries them out."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from .common import AsJson, RunId, full_run_id, out, print_line, printable, with_home

if TYPE_CHECKING:
    from ..runs.home import Home

app = typer.Typer()


@app.command()
def runs(
    limit: Annotated[int, typer.Option(min=1)] = 20,
    session: str | None = None,
    as_json: AsJson = False,
) -> None:
    """List runs, newest first."""

    async def main(home: "Home") -> None:
        found = await home.reader.find(limit=limit, session_id=session)
        table = Table("Run", "Status", "Started", "Errand", box=None)
        table.columns[0].min_width = 36
        for run in found:
            if as_json:
                print_line(run.model_dump_json(by_alias=True))
            started = f"{datetime.fromtimestamp(run.created_at / 1000):%m-%d %H:%M}"
            table.add_row(
                run.id, run.status, started, printable(" ".join(run.message.split())[:60])
            )
        if not as_json:
            out.print(table if found else "No runs yet.", soft_wrap=False)

    with_home(main)


@app.command()
def show(run_id: RunId, as_json: AsJson = False) -> None:
    """Show a run, following it if it is still going."""

    async def main(home: "Home") -> bool:
        from .display import show_event, show_outcome

        full_id = await full_run_id(home, run_id)
        async for event in home.reader.follow(full_id):
            show_event(event, as_json=as_json)
        detail = await home.reader.detail(full_id)
        if not as_json:
            await show_outcome(home, detail)
        return detail.status == "completed"

    raise typer.Exit(0 if with_home(main) else 1)
