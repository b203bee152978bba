"""This folder carries out runs on Temporal, an extra. Only this file imports without it."""

from importlib.util import find_spec

from ...domain.errors import ConfigError
from ...domain.settings import Settings
from ...store.database import database_url, is_sqlite


def check_cluster(settings: Settings) -> None:
    """Raise ConfigError unless these settings let several machines work as one."""
    if not settings.temporal_address:
        raise ConfigError("Workers take runs from Temporal. Set HANDIWORK_TEMPORAL_ADDRESS.")
    if find_spec("temporalio") is None:
        raise ConfigError("Temporal needs an extra. In the checkout: pip install '.[temporal]'")
    needs = {
        "HANDIWORK_DATABASE_URL to a PostgreSQL database": is_sqlite(database_url(settings)),
        "HANDIWORK_FILE_STORAGE to `database` or `s3`": settings.file_storage == "home",
        "HANDIWORK_SECRET_KEY to the same value everywhere": settings.secret_key is None,
    }
    if unmet := [need for need, missing in needs.items() if missing]:
        raise ConfigError(f"With Temporal, all machines share one store. Set {'; '.join(unmet)}.")
