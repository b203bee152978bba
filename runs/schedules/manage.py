"""Callers create, list, edit, pause, run and delete schedules through this class."""

import asyncio
import secrets
from contextlib import suppress

from ...domain.errors import InvalidInput, NotFound
from ...domain.runs import Run, checked
from ...domain.schedules import Schedule, ScheduleChange, ScheduleRequest, ScheduleView
from ...domain.views import FileView, RunSummary
from ...store.database import now_ms
from ...tools.browser.profiles import check_profile_name
from ...tools.secrets import load_secrets
from ..engine import Engine
from ..recipes.requests import check_attachments
from .cron import five_fields, next_time, own_time_zone, zone_named
from .findings import check_rules
from .locking import locked_schedule
from .opening import scheduler_for
from .ticks import request_for, start_run
from .webhooks import check_webhook, without_key


class Schedules:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._stored = engine.store.schedules
        self._files = engine.store.files
        self._scheduler = scheduler_for(engine)

    async def create(self, request: ScheduleRequest) -> ScheduleView:
        """Store a new schedule, or raise InvalidInput."""
        schedule = await self._draft(request)
        await self._check(schedule)
        await self._save(schedule)
        return await self._view(schedule)

    async def edit(self, schedule_id: str, change: ScheduleChange) -> ScheduleView:
        """Change what is given, or raise InvalidInput. A run under way goes on as it began."""
        async with locked_schedule(self._engine.store, schedule_id) as old:
            draft = await self._draft(_changed(old, change))
            kept = {"id", "created_at", "last_run_id", "last_error"}
            if all(getattr(draft, n) == getattr(old, n) for n in ("cron", "time_zone", "enabled")):
                kept.add("next_at")  # It may be overdue, and an edit must not lose that run.
            schedule = draft.model_copy(update=old.model_dump(include=kept))
            await self._check(schedule)
            await self._save(schedule)
            await self._note_edit(old, schedule)
        return await self._view(schedule)

    async def all(self) -> list[ScheduleView]:
        return [await self._view(schedule) for schedule in await self._stored.all()]

    async def get(self, schedule_id: str) -> ScheduleView:
        return await self._view(await self._stored.get(schedule_id))

    async def set_enabled(self, schedule_id: str, enabled: bool) -> ScheduleView:
        """Enable or pause the schedule. Times that pass during a pause are not made up for."""
        async with locked_schedule(self._engine.store, schedule_id) as old:
            schedule = old.model_copy()
            if schedule.enabled != enabled:
                upcoming = next_time(schedule.cron, schedule.time_zone, now_ms())
                schedule.enabled, schedule.next_at = enabled, upcoming if enabled else None
            await self._scheduler.sync(schedule)
            await self._stored.put(schedule)
            await self._note_edit(old, schedule)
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
            for file in await self._files.of_schedule(schedule_id):
                await self._files.remove(file)

    async def _save(self, schedule: Schedule) -> None:
        """Store the schedule with its own copy of each file, and drop those that it has lost."""
        own = {file.id: file for file in await self._files.of_schedule(schedule.id)}
        await self._scheduler.sync(schedule)
        files = [
            own.get(id_) or await self._files.keep(await self._files.get(id_), schedule.id)
            for id_ in schedule.files
        ]
        schedule.files = [file.id for file in files]
        await self._stored.put(schedule)
        for id_ in own.keys() - set(schedule.files):
            await self._files.remove(own[id_])

    async def _note_edit(self, old: Schedule, new: Schedule) -> None:
        fields = ScheduleRequest.model_fields.items()
        if changed := [f.alias for name, f in fields if getattr(old, name) != getattr(new, name)]:
            await self._engine.store.schedule_history.add(new.id, "edit", fields=changed)

    async def _draft(self, request: ScheduleRequest) -> Schedule:
        if (request.message is None) == (request.recipe is None):
            raise InvalidInput("message", "give either an errand or a `recipe`")
        if request.parameters and request.recipe is None:
            raise InvalidInput("parameters", "only a recipe has parameters")
        settings, now = self._engine.services.settings, now_ms()
        cron = five_fields(request.cron)
        zone = request.time_zone or await asyncio.to_thread(own_time_zone)
        zone = await asyncio.to_thread(zone_named, zone)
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
            check_attachments((await self._engine.recipes.get(request.recipe)).recipe, request)
        try:
            for file_id in schedule.files:
                await self._files.get(file_id)
        except NotFound as error:
            raise InvalidInput("files", str(error)) from None
        await check_rules(schedule.notify)
        if schedule.email and not self._engine.settings.smtp_host:
            raise InvalidInput("email", "needs a mail server: set HANDIWORK_SMTP_HOST")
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
        base = self._engine.settings.link_base
        view.attachments = [FileView.of(await self._files.get(id_), base) for id_ in schedule.files]
        if schedule.recipe:
            view.recipe_exists = await self._engine.recipes.has(schedule.recipe)
        if schedule.last_run_id:
            with suppress(NotFound):
                run = await self._engine.reader.get(schedule.last_run_id)
                view.last_run = RunSummary.of(run)
                errors = filter(None, (run.outcome.error, schedule.last_error))
                view.last_error = "\n".join(errors) or None
        return view


def _changed(schedule: Schedule, change: ScheduleChange) -> ScheduleRequest:
    terms = schedule.model_dump(by_alias=True, include=set(ScheduleRequest.model_fields))
    given = change.model_dump(by_alias=True, exclude_unset=True)
    if change.message or change.recipe not in (None, schedule.recipe):
        terms |= {"message": None, "recipe": None, "parameters": None}
    if change.webhook:
        old = terms["webhook"] or {}
        # Another address may be another service's, so its format is settled afresh.
        given["webhook"] = old | ({"format": None} if change.webhook.url else {}) | given["webhook"]
    return checked(ScheduleRequest, **terms | given)
