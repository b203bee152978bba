"""These classes store schedules, and the webhook calls that their runs still need."""

from typing import Any

from sqlalchemy import ColumnElement, delete, select, update

from ..domain.errors import NotFound
from ..domain.schedules import PendingWebhook, Schedule
from .cipher import Cipher
from .database import Database
from .tables import runs, schedules, webhook_deliveries


class StoredSchedules:
    """Only the webhook's secret and its URL, which may hold a key, are encrypted."""

    def __init__(self, database: Database, cipher: Cipher) -> None:
        self._database = database
        self._cipher = cipher

    async def all(self) -> list[Schedule]:
        """Return the schedules, oldest first."""
        return await self._where()

    async def due(self, now: int) -> list[str]:
        """Return the ids of the schedules whose next time has come, oldest schedule first."""
        query = select(schedules.c.id).where(schedules.c.next_at <= now)
        query = query.order_by(schedules.c.created_at)
        return await self._database.read(lambda c: list(c.scalars(query)))

    async def get(self, schedule_id: str) -> Schedule:
        if found := await self._where(schedules.c.id == schedule_id):
            return found[0]
        raise NotFound(f"No schedule has the id {schedule_id!r}.")

    async def put(self, schedule: Schedule) -> None:
        webhook = schedule.webhook
        # The last run may have been deleted since the schedule was read.
        last_run = select(runs.c.id).where(runs.c.id == schedule.last_run_id)
        query = self._database.upsert(schedules).values(
            **schedule.model_dump(mode="json", exclude={"webhook", "last_run_id"}),
            sealed_webhook_url=self._cipher.seal_if_set(webhook and webhook.url),
            sealed_webhook_secret=self._cipher.seal_if_set(webhook and webhook.secret),
            webhook_format=webhook and webhook.format,
            last_run_id=last_run.with_for_update(read=True, key_share=True).scalar_subquery(),
        )
        await self._database.write(lambda c: c.execute(query))

    async def remove(self, schedule_id: str) -> None:
        """Remove the schedule, and with it its history and its pending webhooks."""
        await self._database.write(lambda c: c.execute(delete(schedules).filter_by(id=schedule_id)))

    async def _where(self, *conditions: ColumnElement[bool]) -> list[Schedule]:
        query = select(schedules).where(*conditions)
        query = query.order_by(schedules.c.created_at, schedules.c.id)
        rows = await self._database.read(lambda c: c.execute(query).mappings().all())
        return [self._schedule(dict(row)) for row in rows]

    def _schedule(self, row: dict[str, Any]) -> Schedule:
        url, kind = self._cipher.open(row.pop("sealed_webhook_url")), row.pop("webhook_format")
        secret = self._cipher.open(row.pop("sealed_webhook_secret"))
        webhook = url and {"url": url, "format": kind, "secret": secret}
        return Schedule.model_validate(row | {"webhook": webhook})


class PendingWebhooks:
    """A pending webhook is deleted with its run or its schedule."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> list[PendingWebhook]:
        """Return them in the order in which their runs started."""
        return await self._where()

    async def get(self, run_id: str) -> PendingWebhook | None:
        return next(iter(await self._where(webhook_deliveries.c.run_id == run_id)), None)

    async def add(self, pending: PendingWebhook) -> None:
        """Store it, unless its run already has one."""
        query = self._database.insert_new(webhook_deliveries)
        await self._database.write(lambda c: c.execute(query, pending.model_dump()))

    async def update(self, pending: PendingWebhook) -> None:
        query = update(webhook_deliveries).filter_by(run_id=pending.run_id)
        await self._database.write(lambda c: c.execute(query.values(pending.model_dump())))

    async def remove(self, run_id: str) -> None:
        query = delete(webhook_deliveries).filter_by(run_id=run_id)
        await self._database.write(lambda c: c.execute(query))

    async def _where(self, *conditions: ColumnElement[bool]) -> list[PendingWebhook]:
        query = select(webhook_deliveries).join(runs).where(*conditions).order_by(runs.c.created_ms)
        rows = await self._database.read(lambda c: c.execute(query).mappings().all())
        return [PendingWebhook.model_validate(dict(row)) for row in rows]
