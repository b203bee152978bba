"""These functions find when a cron expression next comes round in a time zone."""

from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from tzlocal import get_localzone_name

from ...domain.errors import InvalidInput

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


def five_fields(cron: str) -> str:
    fields = _SHORTHANDS.get(cron.strip().lower(), cron).split()
    if len(fields) != 5:
        raise InvalidInput(
            "cron", "needs five fields (minute, hour, day, month, weekday), such as '0 9 * * MON'"
        )
    return " ".join(fields)


def next_time(cron: str, time_zone: str, after: int) -> int:
    """Return the first time after `after`, in milliseconds since 1970, or raise InvalidInput."""
    start = datetime.fromtimestamp(after // 1000, _zone(time_zone))
    try:
        # While the clocks repeat an hour, CronSim offers times from its first pass, which are over.
        times = (int(time.timestamp()) * 1000 for time in CronSim(cron, start))
        return next(time for time in times if time > after)
    except CronSimError as error:
        raise InvalidInput("cron", f"{str(error).lower()} in {cron!r}") from None
    except StopIteration:
        raise InvalidInput("cron", f"{cron!r} never comes round") from None


def own_time_zone() -> str:
    try:
        name = get_localzone_name()
    except (LookupError, ValueError, OSError):
        name = None
    if not name:
        raise InvalidInput("timeZone", "is needed, since this machine does not name its own")
    return name


def zone_named(name: str) -> str:
    """Return the zone's own spelling, whatever case it was typed in. This reads many files."""
    return next((zone for zone in available_timezones() if zone.lower() == name.lower()), name)


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError, ImportError, TypeError):
        raise InvalidInput(
            "timeZone", f"{name!r} is not an IANA time zone, such as Asia/Shanghai or UTC"
        ) from None
