"""The commands for schedules."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, TypeVar
from zoneinfo import ZoneInfo

import typer

from ..domain.errors import InvalidInput
from ..domain.runs import checked
from ..domain.schedules import ScheduleRequest, ScheduleView
from .common import AsJson, configure, finish, out, pairs, print_line, printable, with_home

if TYPE_CHECKING:
    from ..runs.schedules.manage import Schedules

T = TypeVar("T")

app = typer.Typer()
schedules = typer.Typer(
    help="Run a recipe or an errand at set times, while a server is up.",
    no_args_is_help=True,
)
app.add_typer(schedules, name="schedules")

ScheduleId = Annotated[str, typer.Argument(metavar="SCHEDULE", help="A schedule's id.")]

_FLAGS = {
    "cron": "CRON",
    "message": "TASK",
    "name": "--name",
    "timeZone": "--zone",
    "recipe": "--recipe",
    "parameters": "--set",
    "aiAgentId": "--agent",
    "maxStep": "--max-step",
    "browserProfile": "--profile",
    "webhook.url": "--webhook",
    "webhook.format": "--webhook-format",
}


@schedules.command()
def add(
    cron: Annotated[str, typer.Argument(help="Minute, hour, day, month, weekday: '0 9 * * MON'.")],
    task: Annotated[str | None, typer.Argument(help="The errand, unless --recipe.")] = None,
    recipe: Annotated[str | None, typer.Option(help="A stored recipe to replay.")] = None,
    values: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A recipe's parameter.")
    ] = None,
    zone: Annotated[
        str | None, typer.Option(help="Such as Asia/Shanghai.", show_default="this machine's")
    ] = None,
    name: str | None = None,
    agent: Annotated[str | None, typer.Option(help="An agent profile.")] = None,
    max_step: Annotated[int | None, typer.Option(min=1, max=100)] = None,
    profile: Annotated[str | None, typer.Option(help="Whose logins; `clean` for none.")] = None,
    webhook: Annotated[str | None, typer.Option(help="A URL to call when a run ends.")] = None,
    webhook_format: Annotated[
        str | None,
        typer.Option(help="json, feishu, dingtalk, wecom or slack.", show_default="by the URL"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Create a schedule."""

    async def create(book: "Schedules") -> ScheduleView:
        hook = {"url": webhook or "", "format": webhook_format}
        try:
            request = checked(
                ScheduleRequest,
                cron=cron,
                timeZone=zone,
                name=name,
                message=task,
                recipe=recipe,
                parameters=pairs(values or []),
                aiAgentId=agent,
                maxStep=max_step,
                browserProfile=profile,
                webhook=None if webhook is None and webhook_format is None else hook,
            )
            return await book.create(request)
        except InvalidInput as error:
            raise InvalidInput(_FLAGS.get(error.field, error.field), error.problem) from None

    _show(_with_schedules(create), as_json=as_json)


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
    """Run it now, here, and call its webhook."""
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


def _show(schedule: ScheduleView, *, as_json: bool) -> None:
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
        "Webhook": hook and f"{hook.url} ({hook.format})",
    }
    out.print(printable(f"{schedule.id}  {schedule.name}"), style="bold")
    for label, text in lines.items():
        if text:
            out.print(printable(f"  {label + ':':<12}{text}"))
