import pytest
from sqlalchemy import make_url, text
from sqlalchemy.exc import DBAPIError

from handiwork.domain.errors import StorageError
from handiwork.domain.runs import RunRequest
from handiwork.runs.reader import RunReader
from handiwork.store.store import open_store
from support.postgres import new_database


@pytest.mark.usefixtures("each_database")
async def test_a_read_only_database_is_named_and_a_wrong_statement_is_not(store):
    def write(connection):
        sqlite = store.database.is_sqlite
        connection.execute(text("PRAGMA query_only=ON" if sqlite else "SET TRANSACTION READ ONLY"))
        connection.execute(text("DELETE FROM runs"))

    await store.check()
    with pytest.raises(DBAPIError):
        await store.database.read(lambda c: c.execute(text("SELECT * FROM absent")))
    with pytest.raises(StorageError, match=r"read-?only"):
        await store.database.write(write)


async def test_a_follower_is_told_when_the_database_server_is_lost(settings, postgres):
    import psycopg

    url = new_database(postgres)
    settings = type(settings)(database_url=url)
    async with open_store(settings) as store:
        run = await store.runs.create(RunRequest(message="x"))
        with psycopg.connect(postgres, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {make_url(url).database} WITH (FORCE)".encode())
        with pytest.raises(StorageError, match="no connection"):
            await store.check()
        (event,) = [e.parse() async for e in RunReader(settings, store).follow(run.id, 3)]
    assert (event.type, event.seq) == ("error", 3)
    assert "no connection" in event.content and "127.0.0.1" not in event.content
