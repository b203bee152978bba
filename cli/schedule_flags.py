"""The flags that `schedules add` and `schedules edit` share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .common import AsJson, pairs

FLAG_OF_FIELD = {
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
    "webhook.secret": "--webhook-secret",
    "files": "--file",
    "notify.when": "--notify",
    "notify.query": "--query",
    "email": "--email",
}


@dataclass(frozen=True)
class ScheduleFlags:
    recipe: Annotated[str | None, Option(help="A stored recipe to replay.")] = None
    values: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="A recipe's parameter.")
    ] = None
    zone: Annotated[str | None, Option(help="Such as Asia/Shanghai.")] = None
    name: str | None = None
    agent: Annotated[str | None, Option(help="An agent profile.")] = None
    max_step: Annotated[int | None, Option(min=1, max=100)] = None
    profile: Annotated[str | None, Option(help="Whose logins; `clean` for none.")] = None
    files: Annotated[list[Path] | None, Option("--file", help="Attach a file to each run.")] = None
    notify: Annotated[list[str] | None, Option(help="always, change, failure or rows.")] = None
    query: Annotated[str | None, Option(help="Notify when this SQL returns rows.")] = None
    email: Annotated[list[str] | None, Option(help="An address to mail the notices to.")] = None
    webhook: Annotated[str | None, Option(help="A URL to send the notices to.")] = None
    webhook_format: Annotated[
        str | None, Option(help="json, feishu, dingtalk, wecom or slack.")
    ] = None
    webhook_secret: Annotated[str | None, Option(help="The secret that signs each call.")] = None
    as_json: AsJson = False

    def terms(self) -> dict[str, Any]:
        """Return the flags by their names in the API. One that was not given is None."""
        parts = {"url": self.webhook, "format": self.webhook_format, "secret": self.webhook_secret}
        hook = {part: value for part, value in parts.items() if value is not None}
        rules = list(dict.fromkeys([*(self.notify or []), *["rows"] * bool(self.query)]))
        return {
            "timeZone": self.zone,
            "name": self.name,
            "recipe": self.recipe,
            "parameters": pairs(self.values) or None,
            "aiAgentId": self.agent,
            "maxStep": self.max_step,
            "browserProfile": self.profile,
            "notify": {"when": rules, "query": self.query} if rules else None,
            "email": self.email or None,
            "webhook": hook or None,
        }


def with_schedule_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `ScheduleFlags` in place of the command's `**flags`."""
    *own, _ = inspect.signature(command).parameters.values()
    shared = inspect.signature(ScheduleFlags).parameters.values()
    command.__signature__ = inspect.Signature([*own, *shared])  # pyright: ignore[reportFunctionMemberAccess]
    return command
