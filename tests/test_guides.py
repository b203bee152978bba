"""The commands of the guides and READMEs run as written, with a scripted model and local sites."""

import asyncio
import json
import threading
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import parse_qsl

import openpyxl
import pytest

from handiwork.llm.presets import LOCAL
from handiwork.tools.browser import login
from handiwork.tools.browser.chromium import Chromium
from support.callers import call, mcp_over_http
from support.cast import Cast, click, collect, delegate, done, fill, go, newest_dataset, step
from support.gguf import publish, tiny_model
from support.http import Response
from support.manual import Page, printed_file
from support.product import COMMAND, environment, until
from support.recipes import Weather, browsing, chart_of
from support.rows import Catalogue, Club, is_at, key_of
from support.shop import orders, shop

HIGHS = {"Mon": 27, "Tue": 31, "Wed": 29, "Thu": 24}


@pytest.fixture
def read(model, site, monkeypatch):
    """`read("chart")` gives that guide. Its commands run in this process, which is quicker."""
    for name, value in environment(model).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("handiwork.runs.logs.set_up_logging", lambda *_, **__: None)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    return lambda name, section=None: Page(
        name if section else f"docs/guides/{name}.md", site, monkeypatch, section
    )


def table(caption, *rows):
    head, *body = ["".join(f"<td>{cell}" for cell in row) for row in rows]
    lines = "".join(f"<tr>{line}" for line in [head.replace("<td>", "<th>"), *body])
    return f"<title>{caption}</title><table><caption>{caption}</caption>{lines}</table>"


def collecting(url, caption):
    """A browser agent that collects one table."""

    def turn(chat):
        if "Collected" in chat.text:
            return step(done("Collected."))
        return step(collect(caption)(chat) if is_at(chat, url) else go(url))

    return turn


def rows_of(workbook):
    head, *rows = openpyxl.load_workbook(workbook).worksheets[0].values
    return [dict(zip(head, row, strict=True)) for row in rows]


def prices_of(rows):
    return [value for row in rows for name, value in row.items() if name.startswith("Price")]


def weather(site, title="Beijing this week", summary="The warmest day reaches {{max(d1.High)}}."):
    """Add the forecast, and return a model that charts it."""
    days = [(day, f"{high}°C", f"{high - 9}°C") for day, high in HIGHS.items()]
    site.pages["/beijing"] = table("Forecast", ("Day", "High", "Low"), *days)
    spec = {"title": title, "kind": "line", "x": "Day", "y": ["High", "Low"]}
    return Cast(
        planner=[delegate("browser", "Collect the forecast"), delegate("chart", "Chart d1")],
        browser=collecting(f"{site.url}/beijing", "Forecast"),
        ChartSpec={"dataset": "d1", **spec},
        summary=summary,
    )


def lamps(site, count):
    """Add a shop, and return it with a model that reads each lamp's page."""
    catalogue = Catalogue(site, count)
    links = [(f"<a href={row['Link']}>{row['Key']}</a>", "In stock") for row in catalogue.rows]
    site.pages["/lamps"] = table("Lamps", ("Lamp", "Stock"), *links)

    def every_row(chat):
        link = "${链接}" if "链接" in chat.text else "${Link}"
        job = {"dataset": "d1", "agent": "browser", "sub_task": f"Row «${{Lamp}}»: read {link}"}
        return {"for_each": {**job, "fields": ["Price", "Shade"]}}

    def browser(chat):
        if "Row «Lamp" not in chat.text:
            return collecting(f"{site.url}/lamps", "Lamps")(chat)
        return step(
            catalogue.turn(chat, next(r for r in catalogue.rows if r["Key"] == key_of(chat)))
        )

    def spec(chat):
        return {"dataset": newest_dataset(chat), "title": "Lamps", "formats": ["xlsx"]}

    planner = [delegate("browser", "Collect the lamps"), every_row, delegate("table", "Show them")]
    return catalogue, Cast(planner=planner, browser=browser, TableSpec=spec)


async def test_chart_a_sites_table(read, model, site):
    guide, model.script = read("chart"), weather(site)
    assert "<svg" in printed_file(await guide.type("run"), ".html").read_text(encoding="utf-8")
    change = {"change": ["colors", "formats"], "colors": {"High": "red"}, "formats": ["xlsx"]}
    spec = model.script.parts["ChartSpec"] | change
    model.script = Cast(planner=[delegate("chart", "Make the highs red")], ChartSpec=spec)
    book = openpyxl.load_workbook(printed_file(await guide.type("run"), ".xlsx"))
    assert set(HIGHS.values()) <= {cell for sheet in book for row in sheet.values for cell in row}
    assert len(site.hits("/beijing")) == 1
    guide.assert_finished()


async def test_go_through_a_list(read, model, site):
    guide, (catalogue, model.script) = read("list"), lamps(site, 8)
    page = site.pages.pop("/lamp/5")
    rows = rows_of(printed_file(await guide.type("run", status=1), ".xlsx"))
    assert [row["Lamp"] for row in rows if row["Status"] != "done"] == ["Lamp 5"]
    site.pages["/lamp/5"] = page
    site.requests.clear()
    del model.script.parts["planner"][0]
    rows = rows_of(printed_file(await guide.type("run"), ".xlsx"))
    assert prices_of(rows) == catalogue.prices
    assert {r.path for r in site.requests if r.path.startswith("/lamp")} == {"/lamp/5"}
    guide.assert_finished()


@pytest.mark.thorough
async def test_fill_a_form_from_a_sheet(read, model, site):
    guide, club = read("form"), Club(site, 0)
    club.FORM = club.FORM.replace("Save and publish", "Save")
    Path("members.csv").write_text(guide.block("csv"), encoding="utf-8")
    records = [line.split(",") for line in guide.block("csv").splitlines()[1:]]
    club.rows += [{"Key": name, "Phone": phone, "Sport": sport} for name, phone, sport in records]
    job = club.job(None, model).call["for_each"]
    job["sub_task"] = job["sub_task"].replace("${Key}", "${Name}")
    await guide.type("run", status=1)
    assert club.posts == []
    await guide.type("resume", status=1)
    assert len(club.posts) == 1
    await guide.type("resume")
    assert club.has_each_once()
    guide.assert_finished()


async def test_watch_a_price(read, model, site):
    guide = read("price")
    site.pages["/kettles"] = table(
        "Kettles", ("Item", "Price"), ("Steel", "¥349"), ("Glass", "¥420")
    )
    site.pages["/hook"] = "ok"
    browser = collecting(f"{site.url}/kettles", "Kettles")
    model.script = Cast(planner=[delegate("browser", "Collect the prices")], browser=browser)
    await guide.type("run")
    model.chats.clear()
    assert "needs a model" not in await guide.type("recipes save")
    await guide.type("schedules add")
    site.pages["/kettles"] = site.pages["/kettles"].replace("349", "289")
    await guide.type("schedules run")
    assert [hit.json()["matches"]["rows"] for hit in site.hits("/hook")] == [[["Steel", 289]]]
    assert "completed" in await guide.type("schedules history")
    assert "289" in Path("prices.svg").read_text(encoding="utf-8")
    assert model.chats == []
    guide.assert_finished()


class PersonSigningIn(Chromium):
    """The window of `handiwork login`, in which somebody signs in and which they then close."""

    def __init__(self, settings):
        super().__init__(settings.model_copy(update={"headed": False}))

    @asynccontextmanager
    async def context(self, *arguments, **options):
        async def sign_in(page):
            await page.get_by_label("Password").fill("s3same-42")
            await page.get_by_role("button").click()
            await page.get_by_text("Open orders").wait_for()
            await page.close()

        async with super().context(*arguments, **options) as context:
            context.once("page", sign_in)
            yield context


@pytest.mark.thorough
async def test_use_a_signed_in_site(read, model, site, monkeypatch):
    guide, orders = read("login"), table("Open orders", ("Order", "Sum"), ("A", 5), ("B", 7))
    form = """<form method=post action=/login><input name=user aria-label=User>
    <input name=password type=password aria-label=Password><button>Sign in</button></form>"""
    admit = Response("", 303, {"Location": "/orders", "Set-Cookie": "in=yes"})
    site.pages["/login"] = lambda request: (
        admit if dict(parse_qsl(request.body.decode())).get("password") == "s3same-42" else form
    )
    site.pages["/orders"] = lambda r: orders if "in=yes" in r.headers.get("cookie", "") else form
    monkeypatch.setattr(login, "Chromium", PersonSigningIn)
    monkeypatch.setenv("DISPLAY", ":0")

    def browser(chat):
        if "type=password" not in chat.last:
            return collecting(f"{site.url}/orders", "Open orders")(chat)
        actions = fill("User", "li"), fill("Password", "{{secret:crm}}"), click("Sign in")
        return step(*(action(chat) for action in actions))

    model.script = Cast(planner=[delegate("browser", "Collect the orders")], browser=browser)
    await guide.type("login")
    assert "(2 rows)" in await guide.type("run")
    assert "work: 127.0.0.1" in await guide.type("logins")
    await guide.type("logout")
    await guide.type("secrets add", keyboard="s3same-42\n")
    assert "(2 rows)" in await guide.type("run")
    assert sum(hit.method == "POST" for hit in site.hits("/login")) == 2
    assert not any("s3same" in chat.text for chat in model.chats)
    guide.assert_finished()


@pytest.mark.thorough
async def test_let_handiwork_run_a_model(read, site, monkeypatch, tmp_path):
    guide = read("docs/guides/local.md", "Let Handiwork run the model")
    for name in ("HANDIWORK_BASE_URL", "HANDIWORK_API_KEY", "HANDIWORK_MODEL", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    repository, _, quantisation = LOCAL.model.partition(":")
    publish(site, repository, {f"tiny-{quantisation}.gguf": tiny_model()})
    assert f"ok    model: {repository}" in await guide.type("doctor")
    Path("models").mkdir()
    Path("models/mine.gguf").write_bytes(tiny_model())
    assert "mine.gguf" in await guide.type("doctor")
    guide.assert_finished()


async def test_use_a_model_server_of_your_own(read, model, site):
    guide = read("docs/guides/local.md", "Use a server that you already run")
    guide.names["http://localhost:11434/v1"] = model.base_url
    site.pages["/tea"] = "<p>Green tea costs 38 yuan."
    model.script = lambda chat: json.dumps({"ok": True})
    assert "ok    model" in await guide.type("doctor")
    fetch = {"fetch_page": {"url": f"{site.url}/tea"}}
    replies = iter([step(fetch), step(done("Green tea costs 38 yuan."))])
    model.script = lambda chat: json.dumps(next(replies, {"figures": []}))
    assert "38 yuan" in await guide.type("run")
    assert {chat.body["model"] for chat in model.chats} == {"qwen3:8b"}
    guide.assert_finished()


async def test_call_it_from_another_program(read, model, site, app, capsys):
    guide, answer = read("call"), "Green tea costs 38 yuan."
    guide.names["http://127.0.0.1:8091"] = str(app.base_url).rstrip("/")
    site.pages["/tea"] = f"<p>{answer}"
    worker = [{"fetch_page": {"url": f"{site.url}/tea"}}, done(answer)]
    model.script = Cast(worker=worker, Result={"result": {"price": 38}})
    Path("price.json").write_text(guide.block("json"), encoding="utf-8")
    events = [json.loads(line) for line in (await guide.type("run")).splitlines()]
    results = [e["data"]["result"] for e in events if e["subType"] == "summary_overview"]
    assert results == [{"price": 38}]

    assert answer in await guide.type("curl")
    assert json.loads(await guide.type("curl"))["answer"] == answer

    await asyncio.to_thread(exec, guide.block("python"), {"__name__": "__main__"})
    assert f"completed {answer}" in capsys.readouterr().out

    entry = json.loads(guide.block("json", 1))["mcpServers"]["handiwork"]
    assert entry["url"] == "http://127.0.0.1:8091/mcp"
    async with mcp_over_http(app.base_url) as session:
        run = await call(session, "start_errand", message="How much is tea?", agent="tools")
    assert run["answer"] == answer
    guide.assert_finished()


async def kill_while_ordering(site, run_id):
    """Approve the order in a process of its own, and kill that while the shop holds the order."""
    killed = threading.Event()
    site.pages["/order"] = lambda _: killed.wait(120) and "Thank you"
    process = await asyncio.create_subprocess_exec(COMMAND, "resume", run_id, "--approve")
    try:
        await until(lambda: site.hits("/order"))
    finally:
        process.kill()
        await process.wait()
        killed.set()


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("path", "section", "cities", "wording"),
    [
        ("README.md", "Four errands", ["Beijing", "Shanghai"], []),
        (
            "README.zh.md",
            "四个例子",
            ["北京", "上海"],
            ["北京本周气温", "最热的一天达到 {{max(d1.High)}}。"],
        ),
    ],
    ids=["English", "Chinese"],
)
async def test_the_four_errands_of_a_readme(read, model, site, path, section, cities, wording):
    readme, model.script = read(path, section), weather(site, *wording)
    await readme.type("run")

    shop(site)

    def ordering(chat):
        if "outcome unknown" in chat.text:
            return step(done("The order went out."))
        if not is_at(chat, f"{site.url}/"):
            return step(go(site.url))
        return step(fill("Item", "tea")(chat), click("Place order")(chat))

    model.script = Cast(planner=[delegate("browser", "Order tea")], browser=ordering)
    await readme.type("run", status=1)
    await kill_while_ordering(site, readme.names["RUN"])
    await readme.type("resume")
    assert orders(site) == ["item=tea"]

    planner = [delegate("browser", "Collect the forecast"), delegate("chart", "Chart d1")]
    browser = browsing(Weather(site), cities[0])
    model.script = Cast(planner=planner, browser=browser, ChartSpec=chart_of("Highs"))
    await readme.type("run")
    await readme.type("recipes save")
    model.chats.clear()
    await readme.type("replay")
    assert (site.hits("/city")[-1].query["q"], model.chats) == (cities[1], [])

    catalogue, model.script = lamps(site, 12)
    rows = rows_of(printed_file(await readme.type("run"), ".xlsx"))
    assert prices_of(rows) == catalogue.prices
    readme.assert_finished()
