"""The unfinished replays in `tests/compatibility/replays-*.zip`, and how such a file is made.

cd tests && python -m support.released_replays compatibility/replays-VERSION.zip COMMAND

COMMAND is the `handiwork` program of that release.
"""

import asyncio
import shutil
import signal
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from . import product
from .cast import Cast, Gate, click, collect, delegate, fill, go, newest_dataset, step
from .http import Site
from .model import ScriptedModel
from .product import ServerProcess, environment, until
from .recipes import RECIPES, switch_off

PORT = 18948
"""Stored tabs and recipes hold the site's address. This one is below the ports that tests draw."""
FORM = """<form action=/order method=post><input name=item aria-label=Item>
<button>Place order</button></form>"""
ORDERS = "<table><caption>Orders</caption><tr><th>Item<th>Price<tr><td>Tea<td>38<tr><td>Jam<td>9"


def order_desk():
    return Site({"/form": FORM, "/order": "<p>Thank you", "/orders": ORDERS}, PORT)


async def approve(app, run):
    (question,) = (await app.detail(run))["questions"]
    return await app.resume(run, answers={question["id"]: {"approve": True}})


async def fill_home(home):
    """Each replay orders an item that is named after the state in which it is left."""
    site, model = order_desk(), ScriptedModel()
    server = ServerProcess(environment(model, home=home, tiktoken="false", screenshots="false"))
    app = await server.start()
    ordering = [go(f"{site.url}/form"), [fill("Item", "tea"), click("Place order")]]
    model.script = Cast(
        planner=[delegate("browser", "Order tea."), delegate("table", "Show the orders.")],
        browser=[*ordering, go(f"{site.url}/orders"), collect("Orders")],
        TableSpec=lambda chat: {"dataset": newest_dataset(chat), "title": "Orders"},
    )
    errand = f"Order tea at {site.url}/form and list {site.url}/orders"
    run = (await approve(app, (await app.run(errand)).run_id)).run_id
    (await app.post(RECIPES, json={"runId": run, "name": "order"})).raise_for_status()

    async def replay(state):
        body = {"parameters": {"item": state}, "sessionId": state}
        return (await app.events(f"{RECIPES}/order/replay", body)).run_id

    await replay("waiting")
    site.pages["/form"] = FORM.replace("Place order", "Buy now")
    model.script = lambda chat: step(click("Buy now")(chat))
    await replay("repairing")
    site.pages |= {"/form": FORM, "/orders": "<p>Closed"}
    switch_off(model)
    await approve(app, await replay("stopped"))
    pending = []
    for state, path in (("reading", "/orders"), ("writing", "/order")):
        gate = site.pages[path] = Gate("<p>Too late")
        pending.append(asyncio.create_task(approve(app, await replay(state))))
        await until(gate.reached.is_set)
    server.stop(signal.SIGKILL)
    await asyncio.gather(*pending, return_exceptions=True)


def make(archive, command):
    product.COMMAND = command
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(fill_home(Path(folder)))
        for database in Path(folder).glob("*.sqlite"):
            with closing(sqlite3.connect(database)) as connection:
                connection.execute("VACUUM")
        shutil.make_archive(archive.removesuffix(".zip"), "zip", folder)


if __name__ == "__main__":
    make(*sys.argv[1:])
