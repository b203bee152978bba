"""Callers create, list, pause, run and delete schedules through this class."""

import asyncio
import secrets
from contextlib import suppress

from ...domain.errors import InvalidInput, NotFound
from ...domain.runs import Run
from ...domain.schedules import Schedule, ScheduleRequest, ScheduleView
from ...domain.views import RunSummary
from ...store.database import now_ms
from ...store.recipes import Recipes
from ...tools.browser.profiles import check_profile_name
from ...tools.secrets import load_secrets
from ..engine import Engine
from .cron import five_fields, next_time, own_time_zone
from .locking import locked_schedule
from .opening import scheduler_for
from .ticks import request_for, start_run
from .webhooks import check_webhook, without_key


class Schedules:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._stored = engine.store.schedules
        self._scheduler = scheduler_for(engine)

    async def create(self, request: ScheduleRequest) -> ScheduleView:
        """Store a new schedule, or raise InvalidInput."""
        schedule = await self._draft(request)
        await self._check(schedule)
        await self._scheduler.sync(schedule)
        await self._stored.put(schedule)
        return await self._view(schedule)

    async def all(self) -> list[ScheduleView]:
        return [await self._view(schedule) for schedule in await self._stored.all()]

    async def get(self, schedule_id: str) -> ScheduleView:
        return await self._view(await self._stored.get(schedule_id))

    async def set_enabled(self, schedule_id: str, enabled: bool) -> ScheduleView:
        """Enable or pause the schedule. Times that pass during a pause are not made up for."""
        async with locked_schedule(self._engine.store, schedule_id) as schedule:
            if schedule.enabled != enabled:
                upcoming = next_time(schedule.cron, schedule.time_zone, now_ms())
                schedule.enabled, schedule.next_at = enabled, upcoming if enabled else None
            await self._scheduler.sync(schedule)
            await self._stored.put(schedule)
        return await self._view(schedule)

    async def run_now(self, schedule_id: str) -> Run:
        """Start a run, even while paused, and keep the next time. An overlap raises Conflict."""
        async with locked_schedule(self._engine.store, schedule_id) as schedule:
            run = await start_run(self._engine, schedule)
            await self._stored.put(schedule)
        return run

    async def delete(self, schedule_id: str) -> None:
        """Delete the schedule. Its runs stay and go on, but its webhook is not called again."""
        async with locked_schedule(self._engine.store, schedule_id):
            await self._scheduler.remove(schedule_id)
            await self._stored.remove(schedule_id)

    async def _draft(self, request: ScheduleRequest) -> Schedule:
        if (request.message is None) == (request.recipe is None):
            raise InvalidInput("message", "give either an errand or a `recipe`")
        if request.parameters and request.recipe is None:
            raise InvalidInput("parameters", "only a recipe has parameters")
        settings, now = self._engine.services.settings, now_ms()
        cron = five_fields(request.cron)
        zone = request.time_zone or await asyncio.to_thread(own_time_zone)
        first = next_time(cron, zone, now)
        mask = (await load_secrets(self._engine.store, settings)).mask
        message = mask(request.message or "")
        settled = {
            "id": secrets.token_hex(6),
            "name": request.name or request.recipe or " ".join(message.split())[:60],
            "cron": cron,
            "time_zone": zone,
            "message": message or None,
            "parameters": {name: mask(value) for name, value in request.parameters.items()},
            "webhook": request.webhook and await check_webhook(settings, request.webhook),
            "created_at": now,
            "next_at": first if request.enabled else None,
        }
        return Schedule.model_validate(dict(request) | settled)

    async def _check(self, schedule: Schedule) -> None:
        """Check now that a run could start, while somebody is there to read the error."""
        request = await request_for(self._engine, schedule)
        if request.recipe:
            saved = await Recipes(self._engine.store).get(request.recipe)
            if saved.recipe.attachments:
                raise InvalidInput("recipe", "takes attached files, which a schedule cannot give")
        try:
            await self._engine.services.profiles.get(request.ai_agent_id)
        except NotFound as error:
            raise InvalidInput("aiAgentId", str(error)) from None
        if request.browser_profile:
            try:
                check_profile_name(request.browser_profile)
            except InvalidInput as error:
                raise InvalidInput("browserProfile", error.problem) from None

    async def _view(self, schedule: Schedule) -> ScheduleView:
        view = ScheduleView(**dict(schedule), last_run=None)
        view.webhook = schedule.webhook and without_key(schedule.webhook)
        if schedule.last_run_id:
            with suppress(NotFound):
                run = await self._engine.reader.get(schedule.last_run_id)
                view.last_run = RunSummary.of(run)
                errors = filter(None, (run.outcome.error, schedule.last_error))
                view.last_error = "\n".join(errors) or None
        return view
