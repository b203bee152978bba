"""The commands for schedules."""

import re
from collections.abc import Awaitable, Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar
from zoneinfo import ZoneInfo

import typer

from ..domain.errors import InvalidInput
from .common import AsJson, configure, finish, out, print_line, printable, with_home
from .schedule_flags import FLAG_OF_FIELD, ScheduleFlags, with_schedule_flags

if TYPE_CHECKING:
    from ..domain.schedules import ScheduleView
    from ..runs.schedules.manage import Schedules

T = TypeVar("T")

app = typer.Typer()
schedules = typer.Typer(
    help="Run a recipe or an errand at set times, while a server is up.",
    no_args_is_help=True,
)
app.add_typer(schedules, name="schedules")

ScheduleId = Annotated[str, typer.Argument(metavar="SCHEDULE", help="A schedule's id.")]

_CRON = "Minute, hour, day, month, weekday: '0 9 * * MON'."


@schedules.command()
@with_schedule_flags
def add(
    cron: Annotated[str, typer.Argument(help=_CRON)],
    task: Annotated[str | None, typer.Argument(help="The errand, unless --recipe.")] = None,
    **flags: Any,
) -> None:
    """Create a schedule."""
    from ..domain.runs import checked
    from ..domain.schedules import ScheduleRequest

    def create(book: "Schedules", terms: dict[str, Any]) -> Awaitable["ScheduleView"]:
        return book.create(checked(ScheduleRequest, cron=cron, message=task, **terms))

    _save(ScheduleFlags(**flags), create)


@schedules.command()
@with_schedule_flags
def edit(
    schedule_id: ScheduleId,
    cron: Annotated[str | None, typer.Option(help=_CRON)] = None,
    task: Annotated[str | None, typer.Option(help="The errand.")] = None,
    clear: Annotated[
        list[str] | None, typer.Option(metavar="FIELD", help="Such as webhook, email or files.")
    ] = None,
    **flags: Any,
) -> None:
    """Change what is given. A flag that can be repeated replaces its whole list."""
    from ..domain.runs import checked
    from ..domain.schedules import ScheduleChange

    def change(book: "Schedules", terms: dict[str, Any]) -> Awaitable["ScheduleView"]:
        wanted = checked(ScheduleChange, cron=cron, message=task, **terms)
        given = wanted.model_dump(by_alias=True, exclude_unset=True)
        known = [field.alias for field in ScheduleChange.model_fields.values()]
        if unknown := set(clear or []) - set(known):
            raise InvalidInput("--clear", f"a schedule has no field {min(unknown)!r}")
        return book.edit(schedule_id, ScheduleChange(**dict.fromkeys(clear or []) | given))

    _save(ScheduleFlags(**flags), change)


def _save(
    flags: ScheduleFlags, save: Callable[["Schedules", dict[str, Any]], Awaitable["ScheduleView"]]
) -> None:
    async def main() -> "ScheduleView":
        from ..runs.opening import open_engine
        from ..runs.schedules.manage import Schedules

        async with open_engine(configure()) as engine:
            try:
                files = [await engine.files.upload_path(path) for path in flags.files or []]
                terms = flags.terms() | {"files": [file.id for file in files] or None}
                return await save(Schedules(engine), terms)
            except InvalidInput as error:
                field = re.sub(r"\.\d+$", "", error.field)
                raise InvalidInput(FLAG_OF_FIELD.get(field, field), error.problem) from None

    _show(finish(main()), as_json=flags.as_json)


@schedules.command()
def history(
    schedule_id: ScheduleId,
    chart: Annotated[Path | None, typer.Option(help="Write an SVG chart of its data here.")] = None,
    as_json: AsJson = False,
) -> None:
    """List its last 50 runs, skipped times and edits."""
    from ..runs.schedules.history import History

    if chart:
        picture = with_home(lambda home: History(home).chart(schedule_id))
        try:
            chart.write_text(picture, encoding="utf-8")
        except OSError as error:
            raise typer.BadParameter(f"cannot write {chart}: {error.strerror}") from None
    for entry in with_home(lambda home: History(home).entries(schedule_id)):
        if as_json:
            print_line(entry.model_dump_json(by_alias=True))
            continue
        time = f"{datetime.fromtimestamp(entry.at / 1000):%Y-%m-%d %H:%M}"
        what = f"{entry.run.status} {entry.run.id}" if entry.run else entry.kind
        said = [time, what, ", ".join([*entry.fields, *entry.reasons]), entry.error]
        out.print(printable("  ".join(filter(None, said))))


@schedules.command("list")
def show_all(as_json: AsJson = False) -> None:
    """List schedules, with the next time, last run and last error of each."""
    found = _with_schedules(lambda book: book.all())
    for schedule in found:
        _show(schedule, as_json=as_json)
    if not found and not as_json:
        out.print("No schedules yet.")


@schedules.command()
def pause(schedule_id: ScheduleId, as_json: AsJson = False) -> None:
    """Start no more runs until it is enabled."""
    _show(_with_schedules(lambda book: book.set_enabled(schedule_id, False)), as_json=as_json)


@schedules.command()
def enable(schedule_id: ScheduleId, as_json: AsJson = False) -> None:
    """End a pause."""
    _show(_with_schedules(lambda book: book.set_enabled(schedule_id, True)), as_json=as_json)


@schedules.command()
def run(schedule_id: ScheduleId, as_json: AsJson = False) -> None:
    """Run it now, here, and send its notice."""
    from ..runs.schedules.manage import Schedules
    from .follow import follow

    async def main() -> int:
        return await follow(
            configure(), lambda engine: Schedules(engine).run_now(schedule_id), as_json=as_json
        )

    status = finish(main())
    with_home(lambda home: home.call_webhooks())
    raise typer.Exit(status)


@schedules.command()
def delete(schedule_id: ScheduleId) -> None:
    """Delete a schedule. Its runs are kept."""
    _with_schedules(lambda book: book.delete(schedule_id))
    out.print("Deleted.")


def _with_schedules(work: Callable[["Schedules"], Awaitable[T]]) -> T:
    async def main() -> T:
        from ..runs.opening import open_engine
        from ..runs.schedules.manage import Schedules

        async with open_engine(configure()) as engine:
            return await work(Schedules(engine))

    return finish(main())


def _show(schedule: "ScheduleView", *, as_json: bool) -> None:
    if as_json:
        print_line(schedule.model_dump_json(by_alias=True))
        return
    zone, last, hook = ZoneInfo(schedule.time_zone), schedule.last_run, schedule.webhook

    def local(time: int) -> str:
        return f"{datetime.fromtimestamp(time / 1000, zone):%Y-%m-%d %H:%M}"

    lines = {
        "When": f"{schedule.cron} ({schedule.time_zone})",
        "Next": "paused" if schedule.next_at is None else local(schedule.next_at),
        "Last run": last and f"{local(last.created_at)}, {last.status}, {last.id}",
        "Last error": schedule.last_error,
        "Files": ", ".join(file.name for file in schedule.attachments),
        "Notify": ", ".join(schedule.notify.when),
        "Query": schedule.notify.query,
        "Email": ", ".join(schedule.email),
        "Webhook": hook and f"{hook.url} ({hook.format})",
    }
    out.print(printable(f"{schedule.id}  {schedule.name}"), style="bold")
    for label, text in lines.items():
        if text:
            out.print(printable(f"  {label + ':':<12}{text}"))
