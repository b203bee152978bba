import asyncio
import threading
import time

import pytest
from sqlalchemy import select

from handiwork.domain.jobs import RowSettled
from handiwork.store.tables import journal
from support.cast import Cast, Gate, chats_of, click, done, fill, go
from support.http import Response, json_response
from support.product import until
from support.rows import Catalogue, Job, for_each, found, is_at

thorough = pytest.mark.thorough


async def test_the_model_reads_a_few_pages_and_code_the_others(app, model, site):
    shop = Catalogue(site, 24)
    job = shop.job(app, model)
    assert await job.run() == "completed"

    dataset = await job.dataset()
    assert [c["name"] for c in dataset["columns"]] == [
        "Key",
        "Link",
        "Price",
        "Shade",
        "Status",
        "Note",
    ]
    assert await job.column("Price") == shop.prices
    assert sorted(job.by_model) == ["Lamp 0", "Lamp 1", "Lamp 11", "Lamp 23"]
    assert [len(site.hits(f"/lamp/{n}")) for n in range(24)] == [1] * 24
    source, text, verified = dataset["receipts"][17][2]
    assert (dataset["sources"][source]["location"], text, verified) == (
        shop.rows[17]["Link"],
        "€71.50",
        True,
    )
    snapshot = dataset["sources"][source]["snapshot"]
    assert "€71.50" in (await app.get(f"/api/v1/runs/{job.run_id}/snapshots/{snapshot}")).text
    progress = job.events.of("rows_progress")
    assert (progress[-1]["content"], progress[-1]["data"]["done"]) == ("24 of 24 rows done", 24)
    assert len(job.events.of("execution_result")) < 12
    kept, query = app.engine.store.database, select(journal.c.kind).filter_by(row=18)
    assert await kept.read(lambda connection: connection.scalars(query).all()) == [RowSettled.kind]
    assert "the user sees only in a table" in str(chats_of(model, "planner")[0].schema)
    assert "never say that a table is attached" in chats_of(model, "summary")[0].system


async def test_another_layout_a_gap_and_dead_links_become_ways_and_a_retry_reads_only_those(
    app, model, site
):
    shop = Catalogue(site, 36)
    facts, page, gone = shop.facts, shop.page, {5, 13, 29}
    shop.facts = lambda n: facts(n) | ({"Shade": None} if n % 8 == 6 else {})

    def odd(n):
        if n in gone:
            return Response("<h1>Nothing here", 404)
        price, shade = shop.facts(n).values()
        return (
            f"<h1>Lamp {n}</h1><p>Only <b>{price}</b><p>In {shade} today" if n % 8 == 3 else page(n)
        )

    shop.page = odd
    job = shop.job(app, model)
    assert await job.run() == "incomplete"
    assert await job.column("Price") == [
        None if n in gone else p for n, p in enumerate(shop.prices)
    ]
    assert await job.column("Shade") == [
        None if n in gone else shop.facts(n)["Shade"] for n in range(36)
    ]
    assert not {"Lamp 27", "Lamp 29", "Lamp 30"} & {*job.by_model}
    assert (await job.column("Note"))[29] == "The site answered HTTP 404."
    assert "33 of 36 rows done, 3 failed" in job.events.answer

    gone.clear()
    site.requests.clear()
    assert (
        await job.again(for_each("read ${Link}", ["Price", "Shade"], dataset="d2")) == "completed"
    )
    assert sorted(r.path for r in site.requests if "lamp" in r.path) == [
        "/lamp/13",
        "/lamp/29",
        "/lamp/5",
    ]
    assert await job.column("Price") == shop.prices


async def test_a_spot_check_that_disagrees_has_the_rows_read_again(app, model, site):
    shop = Catalogue(site, 24)
    page = shop.page

    def on_sale(n):
        price = shop.facts(n)["Price"]
        sale = (
            page(n)
            .replace(price, "€999.00")
            .replace("</main>", f"<p>Today: {price[1:]} euros</main>")
        )
        return sale if n >= 14 else page(n)

    def turn(chat, row):
        action = shop.turn(chat, row)
        if "Today:" in chat.last:
            action["done"]["values"]["Price"] = action["done"]["values"]["Price"][1:]
        return action

    shop.page = on_sale
    job = Job(app, model, shop.rows, "read ${Link}", turn, ["Price", "Shade"])
    assert await job.run() == "completed"
    assert await job.column("Price") == shop.prices
    assert len(site.hits("/lamp/15")) == 2
    assert len(job.by_model) <= 9


async def test_a_busy_site_is_left_alone_for_as_long_as_it_asks(app, model, site):
    shop = Catalogue(site, 12)
    page, times = shop.page, []

    def busy_once(n):
        if n == 3:
            times.append(time.monotonic())
        return (
            Response("Slow down", 429, {"Retry-After": "2"})
            if (n, len(times)) == (3, 1)
            else page(n)
        )

    shop.page = busy_once
    job = shop.job(app, model)
    assert await job.run() == "completed"
    assert times[1] - times[0] >= 2
    assert await job.column("Price") == shop.prices
    assert "Lamp 3" not in job.by_model


@thorough
@pytest.mark.parametrize("by_address", [True, False])
async def test_the_last_rows_page_is_never_taken_for_this_ones(app, model, site, by_address):
    """The page shows a record of its own at first, and answers late without naming the row."""
    site.pages["/"] = """<input aria-label=Code><button>Look up</button><p>Stock: <b>7</b>
<script>const show = code => setTimeout(() => fetch('/stock?code=' + code).then(r => r.json()).then(
  n => document.querySelector('b').textContent = n), code.endsWith('5') ? 1200 : 0);
document.querySelector('button').onclick = () => show(document.querySelector('input').value);
onhashchange = () => show(location.hash.slice(1)); if (location.hash) onhashchange()</script>"""
    site.pages["/stock"] = lambda request: json_response(100 + int(request.query["code"][1:]))
    rows = [{"Key": f"k{n}"} for n in range(10)]

    def turn(chat, row):
        stock, url = str(100 + int(row["Key"][1:])), f"{site.url}/" + f"#{row['Key']}" * by_address
        if f"Stock: {stock}" in chat.last:
            return found(Stock=stock)
        if not is_at(chat, url):
            return go(url)
        if by_address or f'value="{row["Key"]}"' in chat.last:
            return {"wait": {"seconds": 1}}
        return [fill("Code", row["Key"]), click("Look up")]

    job = Job(app, model, rows, "look it up", turn, ["Stock"])
    assert await job.run() == "completed"
    assert await job.column("Stock") == [100 + n for n in range(10)]
    assert len(job.by_model) <= 5


async def test_rows_that_need_judgement_go_to_the_model_side_by_side_each_with_a_fresh_context(
    app, model, site
):
    rows = [{"Key": f"Firm {name}"} for name in "ABCDEFGHIJK"]
    together = threading.Barrier(4, timeout=60)
    for n in range(len(rows)):
        site.pages[f"/{n * n}"] = f"<p>We began in {1900 + n}."

    def turn(chat, row):
        n = rows.index(row)
        if "Step 1 of" in chat.last:
            return {"fetch_page": {"url": f"{site.url}/{n * n}"}}
        if n >= 3:
            together.wait()
        return found(Founded="1800" if n == 10 else str(1900 + n))

    job = Job(app, model, rows, "find out when it was founded", turn, ["Founded"], agent="tools")
    assert await job.run() == "completed"
    dataset = await job.dataset()
    assert [receipts[1][2] for receipts in dataset["receipts"]] == [True] * 10 + [False]
    assert dataset["sources"][dataset["receipts"][6][1][0]]["location"] == f"{site.url}/36"
    assert [chat.text.count("We began") for chat in chats_of(model, "worker")[-4:]] == [1] * 4


async def test_the_tools_agents_calls_are_learnt_too(app, model, site):
    site.pages["/api"] = lambda r: json_response(
        {"firm": r.query["q"], "staff": {"count": len(r.query["q"])}}
    )
    rows = [{"Key": "R&D " + "x" * n} for n in range(1, 13)]

    def turn(chat, row):
        if "staff" in chat.text:
            return found(Staff=str(len(row["Key"])))
        return {"fetch_page": {"url": f"{site.url}/api?q={row['Key'].replace('&', '%26')}"}}

    job = Job(app, model, rows, "count its people", turn, ["Staff"], agent="tools")
    assert await job.run() == "completed"
    assert await job.column("Staff") == [len(row["Key"]) for row in rows]
    assert len(job.by_model) == 4


async def test_rows_appear_as_they_are_done_and_outlive_a_pause_and_a_cancel(app, model, site):
    shop = Catalogue(site, 40)
    page, gates = shop.page, {8: threading.Event(), 26: threading.Event()}
    shop.page = lambda n: ([gate.wait(60) for at, gate in gates.items() if n >= at], page(n))[1]
    job = shop.job(app, model)
    await job.begin()

    async def has(count):
        datasets = (await app.detail(job.run_id))["datasets"]
        return len(datasets) == 2 and datasets[1]["rowCount"] >= count

    await until(lambda: has(8))
    assert await job.column("Price") == shop.prices[:8]
    await app.post(f"/api/v1/runs/{job.run_id}/pause")
    gates[8].set()
    assert (await app.follow(job.run_id)).status == "waiting"
    async with app.stream("POST", f"/api/v1/runs/{job.run_id}/resume", json={}):
        await until(lambda: has(26))
    await app.post(f"/api/v1/runs/{job.run_id}/cancel")
    assert (await app.follow(job.run_id)).status == "cancelled"
    assert await job.column("Status") == ["done"] * 26 + ["skipped"] * 14

    gates[26].set()
    assert await job.again(job.call) == "completed"
    assert await job.column("Price") == shop.prices
    assert [len(site.hits(f"/lamp/{n}")) for n in range(26)] == [1] * 26


async def test_a_limit_keeps_the_rows_and_the_run_can_go_on(serve, model, site):
    app, shop = await serve(max_run_tokens=6000), Catalogue(site, 8)
    job = shop.job(app, model)
    assert await job.run() == "failed"
    assert "HANDIWORK_MAX_RUN_TOKENS" in job.events[-2]["content"]
    assert {*await job.column("Status")} == {"done"}

    job.app = await serve()
    assert await job.answer() == "completed"
    assert await job.column("Price") == shop.prices


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        ({"dataset": "d9"}, "no dataset has the id d9"),
        ({"sub_task": "Read ${Lnk}"}, "d1 has no column 'Lnk'. It has: Key, Link."),
        ({"sub_task": "Read it"}, "must name the columns"),
        ({"retry": True}, "no earlier for_each"),
        (
            {"dataset": "d2", "sub_task": "${n}"},
            "d2 has 50,001 rows, and for_each takes 1 to 50,000",
        ),
    ],
)
async def test_a_job_that_cannot_be_done_is_refused_at_once(app, model, site, change, refusal):
    job = Catalogue(site, 3).job(app, model)
    many = """WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 50001)
    SELECT n FROM c"""
    first = [{"query": {"sql": many}}] * (change.get("dataset") == "d2")
    job.plan([*first, {"for_each": job.call["for_each"] | change}], done(success=False))
    assert await job.run() == "incomplete"
    assert refusal in chats_of(model, "planner")[1].last
    assert not site.requests


@thorough
async def test_one_new_login_serves_every_tab(app, model, site):
    shop, logins = Catalogue(site, 20), []
    page = shop.page
    gate = """<form method=post action=/login><label>User <input name=u></label>
<label>Password <input type=password name=p></label><button>Sign in</button></form>"""
    shop.page = lambda n: gate if n >= 4 and not logins else page(n)
    site.pages["/login"] = lambda request: (logins.append(request), "<p>Hello again")[1]
    sign_in = [fill("User", "clerk"), fill("Password", "open sesame"), click("Sign in")]
    job = shop.job(app, model)
    job.turn = lambda chat, row: sign_in if ">Sign in" in chat.last else shop.turn(chat, row)
    assert await job.run() == "completed"
    assert await job.column("Price") == shop.prices
    assert len(logins) == 1


@thorough
async def test_a_job_of_the_most_rows_begins_with_as_small_a_prompt_as_any(app, model, site):
    job = Catalogue(site, 3).job(app, model)
    most = """WITH RECURSIVE c(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM c WHERE n < 49999)
    SELECT 'Lamp ' || n AS Key FROM c"""
    gate = Gate(done())
    call = for_each("read it", ["Price"], dataset="d2")
    model.script = Cast(planner=[[{"query": {"sql": most}}, call]], browser=[gate])
    await job.begin()
    assert await asyncio.to_thread(gate.reached.wait, 120)
    assert len(chats_of(model, "browser")[0].text) < 10_000
    await app.post(f"/api/v1/runs/{job.run_id}/cancel")
    gate.opened.set()
    events = await app.follow(job.run_id)
    assert len(events) < 30
    assert events.of("rows_progress")[0]["data"]["total"] == 50_000
