"""A schedule: what to run, when, and whom to tell."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from .runs import Name, Text, Wire
from .views import RunSummary

WebhookFormat = Literal["json", "feishu", "dingtalk", "wecom", "slack"]


class Webhook(Wire):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    url: str = Field(max_length=2000, repr=False, description="Comes back cut after its host.")
    format: WebhookFormat | None = Field(
        default=None, description="By default that of the URL's service, or else `json`."
    )


class _Terms(Wire):
    # A misspelt `timeZone` that was passed over would run the errand at the wrong hour for good.
    model_config = ConfigDict(coerce_numbers_to_str=True, extra="forbid", hide_input_in_errors=True)

    cron: Name = Field(description="Minute, hour, day, month and weekday: `0 9 * * MON`.")
    message: Text | None = Field(default=None, description="The errand. Give this or `recipe`.")
    recipe: Name | None = Field(default=None, description="A stored recipe to replay.")
    parameters: dict[Name, Annotated[str, Field(max_length=2000)]] = Field(
        default={}, max_length=50, description="Values for the recipe's parameters."
    )
    ai_agent_id: Name | None = None
    max_step: int | None = Field(default=None, ge=1, le=100)
    browser_profile: Name | None = None
    webhook: Webhook | None = None
    enabled: bool = True


class ScheduleRequest(_Terms):
    name: Name | None = Field(default=None, description="By default the recipe or the errand.")
    time_zone: Name | None = Field(
        default=None, description="Such as `Asia/Shanghai`. By default the server's."
    )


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


class PendingWebhook(BaseModel):
    """A schedule's webhook is to hear of each ending of this run. A resumed run has several."""

    run_id: str
    schedule_id: str
    ending: str = ""
    """This names the run ending that `tries` and `due` are about. It is also the notice's id."""
    tries: int = 0
    due: int | None = None
    """The next try is at this time. It is None once the ending was reported, or given up on."""
