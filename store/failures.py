"""A disk or a database server that fails is reported as a StorageError that names the cause.

The messages hold no path and no address, because `/healthz` shows them without a token.
"""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import URL
from sqlalchemy.exc import DBAPIError

from ..domain.errors import StorageError

_SQLITE_FAILURES = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_READONLY,
)
# These SQLSTATE prefixes are: connection, read-only, resources, shutdown, and system errors.
_POSTGRES_FAILURES = ("08", "25006", "53", "57P", "58")


def disk_failure(what: str, folder: Path, error: OSError) -> StorageError:
    return StorageError(f"Cannot write {what}: {error.strerror or error}{_free_space(folder)}.")


@contextmanager
def database_failures(url: URL) -> Iterator[None]:
    """Turn the failure of a database into a StorageError. An error in a statement passes."""
    try:
        yield
    except Exception as error:
        if cause := _cause(error.orig if isinstance(error, DBAPIError) else error, url):
            raise StorageError(f"The database failed: {cause}.") from error
        raise


def _cause(error: BaseException | None, url: URL) -> str | None:
    if isinstance(error, sqlite3.Error):
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _SQLITE_FAILURES:
            return f"{error}{_free_space(Path(str(url.database)).parent)}"
    elif url.get_backend_name() == "postgresql":
        import psycopg

        if isinstance(error, psycopg.Error) and (error.sqlstate or "").startswith(
            _POSTGRES_FAILURES
        ):
            return error.diag.message_primary
        if isinstance(error, psycopg.OperationalError) and not error.sqlstate:
            return "there is no connection to its server"
    return None


def _free_space(folder: Path) -> str:
    with suppress(OSError):
        return f" (its disk has {shutil.disk_usage(folder).free // 2**20:,} MB free)"
    return ""
