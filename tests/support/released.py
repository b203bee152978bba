"""The errands behind the archives in `tests/compatibility`, and how such a file is made.

When a release changes what is stored, add a file for each database and keep the old ones:

    cd tests && python -m support.released compatibility/home-VERSION.zip
    cd tests && python -m support.released compatibility/postgres-VERSION.zip
"""

import asyncio
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from .cast import Cast, Gate, click, collect, delegate, done, fill, go, newest_dataset
from .http import Response, Site
from .model import ScriptedModel
from .postgres import postgres_programs, postgres_server
from .product import ServerProcess, environment, until

PORT = 18947
"""Stored tabs and recipes hold the site's address. This one is below the ports that tests draw."""


def tea_shop(price):
    def prices(request):
        member = "member=lin" in request.headers.get("cookie", "")
        rows = f"<tr><td>龙井<td>¥{price}<tr><td>普洱<td>¥52"
        return (
            f"<table><caption>Prices</caption><tr><th>Tea<th>Price{rows}</table>"
            if member
            else "<p>Members only"
        )

    door = Response("<a href=/prices>Prices</a>", headers={"Set-Cookie": "member=lin"})
    form = "<form action=/order method=post><input name=item aria-label=Item>"
    form += "<button>Place order</button></form>"
    return Site({"/": door, "/prices": prices, "/form": form, "/order": "<p>Thank you"}, PORT)


def listing(site, third_step=None):
    return Cast(
        planner=[delegate("browser", "Get the prices"), delegate("table", "Show them")],
        browser=[go(site.url), click("Prices"), third_step or collect("Prices"), done()],
        TableSpec=lambda chat: {"dataset": newest_dataset(chat), "title": "茶价"},
    )


def ordering(site):
    return Cast(browser=[go(f"{site.url}/form"), [fill("Item", "tea"), click("Place order")]])


async def fill_home(home, **settings):
    site, model = tea_shop(38), ScriptedModel()
    settings |= {"home": home, "tiktoken": "false", "screenshots": "false"}
    server = ServerProcess(environment(model, **settings))
    app = await server.start()
    model.script = listing(site)
    finished = await app.run("The tea prices as a table", sessionId="finished")
    nightly = {"cron": "0 0 29 2 *", "timeZone": "Asia/Shanghai", "recipe": "tea"}
    profile = {"id": "terse", "instructions": {"all": "Be terse."}, "knowledge": ["notes"]}
    nightly["webhook"] = {"url": f"{site.url}/hook/s3same"}
    profile["settings"] = {"base_url": f"{site.url}/v1", "api_key": "s3same", "model": "terse"}
    saved = {"location": "杭州", "model": {"provider": "deepseek", "apiKey": "s3same"}}
    for response in (
        await app.post("/api/v1/recipes", json={"runId": finished.run_id, "name": "tea"}),
        await app.post("/api/v1/schedules", json=nightly),
        await app.post(
            "/api/v1/knowledge/notes/documents",
            files={"file": ("茶.txt", "龙井产于杭州。".encode())},
        ),
        await app.put("/api/v1/agents/terse", json=profile),
        await app.put("/api/v1/secrets/pin", json={"domain": "example.com", "value": "s3same"}),
        await app.patch("/api/v1/settings", json=saved),
    ):
        response.raise_for_status()
    model.script = ordering(site)
    await app.run("Order tea", "browser", sessionId="waiting")
    model.script = listing(site, gate := Gate(done()))
    await app.begin("The tea prices as a table", sessionId="interrupted", browserProfile="clean")
    await until(gate.reached.is_set)
    server.stop(signal.SIGKILL)
    gate.opened.set()


def fill_sqlite(folder):
    asyncio.run(fill_home(folder))
    for database in folder.glob("*.sqlite"):
        with closing(sqlite3.connect(database)) as connection:
            connection.execute("VACUUM")


def fill_postgres(folder):
    """The folder gets the key, the files and a dump of the database."""
    programs = postgres_programs()
    assert programs, "PostgreSQL is not installed"
    with postgres_server(programs) as url:
        asyncio.run(fill_home(folder, database_url=url))
        dump = [programs / "pg_dump", "--no-owner", "--file", folder / "database.sql", url]
        subprocess.run(dump, check=True)


def make(archive):
    fill = fill_postgres if Path(archive).name.startswith("postgres") else fill_sqlite
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder))
        shutil.make_archive(archive.removesuffix(".zip"), "zip", folder)


if __name__ == "__main__":
    make(sys.argv[1])
