"""A schedule: what to run, when, and whom to tell."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from .changes import Changes
from .datasets import Value
from .runs import Name, Text, Wire
from .views import DatasetView, FileView, RunSummary

WebhookFormat = Literal["json", "feishu", "dingtalk", "wecom", "slack"]
Channel = Literal["webhook", "email"]
Rule = Literal["always", "change", "failure", "rows"]
Reason = Rule | Literal["unchecked"]
"""A run is `unchecked` when a rule could not be tried on it, so that silence would mislead."""
RESULT = "result"
"""A query or a history knows a run's last dataset by this name."""


def _mailbox(address: str) -> str:
    if not re.fullmatch(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w.-]+", address := address.strip(), re.ASCII):
        raise ValueError(f"{address!r} is not an email address")
    return address


Mailbox = Annotated[str, Field(max_length=254), AfterValidator(_mailbox)]
Secret = Annotated[str, Field(min_length=1, max_length=500)]
Parameters = dict[Name, Annotated[str, Field(max_length=2000)]]


class Webhook(Wire):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    url: str = Field(max_length=2000, repr=False, description="Comes back cut after its host.")
    format: WebhookFormat | None = Field(
        default=None, description="By default that of the URL's service, or else `json`."
    )
    secret: Secret | None = Field(
        default=None, repr=False, description="Signs each call. Comes back hidden."
    )


class WebhookChange(Wire):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    url: str | None = Field(default=None, max_length=2000, repr=False)
    format: WebhookFormat | None = None
    secret: Secret | None = Field(default=None, repr=False)


class Notify(Wire):
    model_config = ConfigDict(extra="forbid")

    when: list[Rule] = Field(
        default=["always"], min_length=1, max_length=4, description="Any one of them is enough."
    )
    query: str | None = Field(
        default=None, max_length=5000, description="For `rows`: SQL over the run's datasets."
    )


class _Terms(Wire):
    # A misspelt `timeZone` that was passed over would run the errand at the wrong hour for good.
    model_config = ConfigDict(coerce_numbers_to_str=True, extra="forbid", hide_input_in_errors=True)

    cron: Name = Field(description="Minute, hour, day, month and weekday: `0 9 * * MON`.")
    message: Text | None = Field(default=None, description="The errand. Give this or `recipe`.")
    recipe: Name | None = Field(default=None, description="A stored recipe to replay.")
    parameters: Parameters = Field(
        default={}, max_length=50, description="Values for the recipe's parameters."
    )
    ai_agent_id: Name | None = None
    max_step: int | None = Field(default=None, ge=1, le=100)
    browser_profile: Name | None = None
    files: list[Name] = Field(default=[], max_length=50, description="Ids of uploaded files.")
    notify: Notify = Notify()
    webhook: Webhook | None = None
    email: list[Mailbox] = Field(default=[], max_length=20, description="Who gets the notices.")
    enabled: bool = True


class ScheduleRequest(_Terms):
    name: Name | None = Field(default=None, description="By default the recipe or the errand.")
    time_zone: Name | None = Field(
        default=None, description="Such as `Asia/Shanghai`. By default the server's."
    )


class ScheduleChange(Wire):
    """What is left out stays, also inside `webhook`. Null removes a value."""

    model_config = _Terms.model_config

    name: Name | None = None
    cron: Name | None = None
    time_zone: Name | None = None
    message: Text | None = None
    recipe: Name | None = None
    parameters: Parameters | None = None
    ai_agent_id: Name | None = None
    max_step: int | None = None
    browser_profile: Name | None = None
    files: list[Name] | None = None
    notify: Notify | None = None
    webhook: WebhookChange | None = None
    email: list[Mailbox] | None = None
    enabled: bool | None = None


class Schedule(_Terms):
    """As it is stored, with the webhook's whole URL. Times are in milliseconds since 1970."""

    id: str
    name: str
    time_zone: str
    created_at: int
    next_at: int | None = Field(description="Null while paused. In the past if it is overdue.")
    last_run_id: str | None = None
    last_error: str | None = Field(default=None, description="Cleared when the next run starts.")


class ScheduleView(Schedule):
    last_run: RunSummary | None = Field(description="Null if there is none, or it was deleted.")
    attachments: list[FileView] = Field(default=[])
    recipe_exists: bool | None = Field(default=None, description="Null for an errand.")


class Matches(Wire):
    columns: list[str]
    rows: list[list[Value]] = Field(description="The first 20.")
    count: int


class Finding(Wire):
    """What a schedule made of one ending of its run."""

    ending: str = ""
    changes: list[Changes] | None = None
    matches: Matches | None = None
    problem: str | None = None
    """Why a rule could not be tried."""
    reasons: list[Reason] = Field(default=[])
    sent: list[Channel] = Field(default=[])


class HistoryEntry(BaseModel):
    number: int
    at: int
    kind: Literal["run", "edit", "skipped"]
    run_id: str | None
    fields: list[str] = []
    error: str | None = None
    finding: Finding = Finding()


class HistoryView(Wire):
    number: int = Field(description="Give the last one as `before` to get the next page.")
    at: int
    kind: Literal["run", "edit", "skipped"]
    run: RunSummary | None
    error: str | None
    fields: list[str] = Field(description="What an edit changed.")
    changes: list[Changes] | None
    matched: int | None = Field(description="How many rows the query returned.")
    reasons: list[Reason] = Field(description="Why a notice was due. Empty if none was.")
    sent: list[Channel]


class HistoryData(DatasetView):
    source_runs: list[str] = Field(default=[], description="For each source, its run's id.")


class PendingWebhook(BaseModel):
    """A schedule is to judge and report each ending of this run. A resumed run has several."""

    run_id: str
    schedule_id: str
    ending: str = ""
    """This names the run ending that `tries` and `due` are about. It is also the notice's id."""
    tries: int = 0
    due: int | None = None
    """The next try is at this time. It is None once the ending was reported, or given up on."""
    settled: list[Channel] = []
    """These have the notice or have refused it for good, so a retry leaves them out."""
