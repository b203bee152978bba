"""The data that a page fetches, embeds or hands to a chart."""

import json
import re
from dataclasses import replace

import pytest

from handiwork.domain.actions import Call
from handiwork.domain.errors import ActionError
from handiwork.store.workspace import Workspace
from handiwork.tools.secrets import Secret, Secrets
from support.http import json_response
from support.libraries import show

DAYS = [{"day": f"2026-03-0{n}", "temp": {"high": 10.125 + n, "low": -n}} for n in (1, 2, 3)]
ROWS = [[day["day"], *day["temp"].values()] for day in DAYS]
SERIES = "const days = ['Mon', 'Tue', 'Wed'], rain = [4, 0, 12.5], sun = [7, 9, 1];"
BY_DAY = [["Mon", 4, 7], ["Tue", 0, 9], ["Wed", 12.5, 1]]


def offers(page):
    return re.findall(r"<data.*", page)


def names(dataset):
    return [column.name for column in dataset.columns]


@pytest.mark.parametrize(
    "script",
    [
        "fetch('/forecast?city=7&token=abc123')",
        "const x = new XMLHttpRequest(); x.open('GET', '/forecast?city=7'); x.send()",
    ],
    ids=["fetch", "XHR"],
)
async def test_fetched_records_are_offered_and_have_receipts(reader, site, scope, script):
    page = await reader.open(
        f"<p>Weather<script>{script}</script>", forecast=json_response({"result": {"days": DAYS}})
    )
    assert offers(page) == ["<data rows=3>/forecast: day, temp.high, temp.low"]
    data = await reader.collect("/forecast")
    assert (data.rows, data.complete) == (ROWS, True)
    (source,) = data.sources
    assert source.location == f"{site.url}/forecast?city=7"
    assert source.title == "Data behind the page, at result.days"
    assert "2026-03-02 | 12.125 | -2" in (await scope.workspace.snapshots())[-1].text


@pytest.mark.parametrize(
    ("value", "fields", "rows"),
    [
        ({"hourly": {"t": ["a", "b"], "mm": [1, 2]}}, ["t", "mm"], [["a", 1], ["b", 2]]),
        (
            {"categories": ["a", "b", "c"], "series": [{"name": "mm", "data": [1, 2, 3]}]},
            ["categories", "mm"],
            [["a", 1], ["b", 2], ["c", 3]],
        ),
        ({"columns": ["t", "mm"], "rows": [["a", 1], ["b", 2]]}, ["t", "mm"], [["a", 1], ["b", 2]]),
        (
            {"data": {"all": {"edges": [{"cursor": n, "node": {"mm": n}} for n in (1, 2)]}}},
            ["mm"],
            [[1], [2]],
        ),
        (
            [{"t": t, "hours": [{"mm": 1}, {"mm": 2}]} for t in "ab"],
            ["parent.t", "mm"],
            [["a", 1], ["a", 2], ["b", 1], ["b", 2]],
        ),
        ({k: {"mm": 1} for k in "abc"}, ["key", "mm"], [[k, 1] for k in "abc"]),
    ],
    ids=["parallel arrays", "series", "rows", "GraphQL", "nested lists", "keyed"],
)
async def test_lists_of_many_shapes_are_found(reader, value, fields, rows):
    await reader.open(f"<script type=application/json>{json.dumps(value)}</script>")
    data = await reader.collect(", ".join(fields))
    assert (names(data), data.rows) == (fields, rows)


async def test_linked_data_in_several_scripts_is_one_list(reader):
    things = [{"@type": "Product", "name": n, "offers": {"price": 5}} for n in ("Tea", "Rice")]
    await reader.open(
        "".join(f"<script type=application/ld+json>{json.dumps(t)}</script>" for t in things)
    )
    assert (await reader.collect("JSON-LD: name, offers.price")).rows == [["Tea", 5], ["Rice", 5]]


async def test_credentials_are_left_out(reader, scope):
    jwt = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln"
    users = [
        {"name": n, "apiKey": "ZEBRA", "auth": {"x": "ZEBRA"}, "blob": jwt, "tokens": 9,
         "photo": "https://a.test/p?size=2&access_token=ZEBRA"}
        for n in ("Ann", "Bob")
    ]  # fmt: skip
    value = {"users": users, "sessions": {"tokens": [{"v": "ZEBRA"}, {"v": "ZEBRA"}]}}
    page = await reader.open("<script>fetch('/u')</script>", u=json_response(value))
    assert offers(page) == ["<data rows=2>/u: name, tokens, photo"]
    data = await reader.collect("/u")
    stored = data.model_dump_json() + str(await scope.workspace.snapshots())
    assert "ZEBRA" not in stored
    assert "eyJ" not in stored
    assert "apiKey" in data.notes[1]


async def test_a_secret_in_the_data_is_masked(open_browser, scope):
    secrets = Secrets([Secret("phone", "127.0.0.1", "13900001111")])
    own = scope.workspace
    workspace = Workspace(own.store, own.session_id, own.run_id, secrets.mask)
    browser = await open_browser(replace(scope, secrets=secrets, workspace=workspace))
    people = json_response([{"name": "Ann", "phone": "13900001111"}, {"name": "Bob", "phone": "-"}])
    await browser.open("<script>fetch('/people?of=13900001111')</script>", people=people)
    result = await browser.do("collect", index=browser.index("/people"))
    data = await scope.workspace.dataset(result.datasets[0])
    assert data.rows[0][0] == "Ann"
    assert "13900001111" not in data.model_dump_json() + str(await scope.workspace.snapshots())


async def test_only_a_few_lists_are_offered_and_the_one_on_screen_is_first(reader):
    lists = {
        f"l{n}": json_response([{"word": f"word {n}.{k}"} for k in range(3)]) for n in range(9)
    }
    script = "for (let n = 0; n < 9; n++) fetch('/l' + n)"
    page = await reader.open(f"<p>word 4.0, word 4.1<script>{script}</script>", **lists)
    assert offers(page)[0] == "<data rows=3>/l4: word"
    assert len(offers(page)) == 2


def shop(request):
    page, kind = int(request.query.get("page", 1)), request.query.get("kind", "all")
    count = {"all": 7, "tea": 2, "none": 0}[kind]
    goods = [{"id": n, "name": f"{kind} no. {n}"} for n in range(count)]
    return json_response({"total": count, "goods": goods[page * 3 - 3 : page * 3]})


SHOP = """<button onclick="load(1, 'tea')">Tea</button>
  <button onclick="load(1, 'none')">None</button>
  <ul id=u></ul>PAGER<script>let at; const load = async (page, kind = 'all') => { at = page;
  const {goods} = await (await fetch(`/goods?kind=${kind}&page=${page}`)).json();
  u.innerHTML = goods.map(good => `<li>${good.name}`).join('') }; load(1)</script>"""


async def test_data_follows_a_filter(reader):
    await reader.open(SHOP.replace("PAGER", ""), goods=shop)
    data = await reader.collect("/goods")
    assert (len(data.rows), data.complete) == (3, False)
    assert "3 of the 7" in data.notes[0]
    await reader.browser.click("Tea")
    assert (await reader.collect("/goods")).rows == [[0, "tea no. 0"], [1, "tea no. 1"]]
    await reader.browser.click("None")
    assert offers(reader.browser.page) == ["<data rows=0>/goods: id, name"]


@pytest.mark.parametrize("named", ["Next", None])
async def test_data_follows_the_pager(reader, named):
    pager = "<button onclick=load(at+1)>Next</button>"
    await reader.open(SHOP.replace("PAGER", pager), goods=shop)
    data = await reader.collect("/goods", next=named)
    assert (data.rows, data.complete) == ([[n, f"all no. {n}"] for n in range(7)], True)
    assert data.sources[2].location.endswith("page=3")


async def test_a_data_line_is_found_again_without_its_index(reader):
    browser = reader.browser

    def series(request):
        return json_response([{"at": n, "value": request.query["of"]} for n in (1, 2)])

    page = "<script>fetch('/series?of=rain'); fetch('/series?of=sun')</script>"
    await reader.open(page, series=series)
    intent = await browser.inspect("collect", index=browser.index("of=sun"))
    await browser.do("reload")
    call = await browser.env.locate(Call(name="collect", arguments={}), intent)
    assert call.arguments == {"index": browser.index("of=sun")}
    with pytest.raises(ActionError, match="only collect"):
        await browser.click("of=sun")


@pytest.mark.parametrize(
    ("library", "script"),
    [
        (
            "echarts/dist/echarts.min.js",
            """const chart = echarts.init(app, null, {renderer: 'svg'});
            const draw = rain => chart.setOption({animation: false, xAxis: {data: days}, yAxis: {},
              series: [{name: 'Rain', type: 'bar', data: rain},
                       {name: 'Sun', type: 'line', data: sun}]})""",
        ),
        (
            "chart.js/dist/chart.umd.js",
            """const chart = new Chart(app.appendChild(document.createElement('canvas')),
              {type: 'bar', options: {animation: false}});
            const draw = rain => { chart.data = {labels: days,
              datasets: [{label: 'Rain', data: rain}, {label: 'Sun', data: sun}]};
              chart.update() }""",
        ),
        (
            "plotly.js-basic-dist-min/plotly-basic.min.js",
            """const draw = rain => Plotly.react(app, [
              {name: 'Rain', type: 'bar', x: days, y: new Float64Array(rain)},
              {name: 'Sun', x: days, y: sun}])""",
        ),
    ],
    ids=["ECharts", "Chart.js", "Plotly"],
)
async def test_a_chart_gives_its_data_in_place_of_its_shapes(reader, library, script):
    script = f"app.style = 'width:500px;height:300px'; {SERIES} {script}; draw(rain)"
    html = "<button onclick=draw([1,2,3])>Last year</button>"
    page = await show(reader.browser, [library], script, "Last year", html)
    assert offers(page) == ["<data rows=3>Stores chart: x, Rain, Sun"]
    assert "center=" not in page
    assert (await reader.collect("Stores chart")).rows == BY_DAY
    await reader.browser.click("Last year")
    assert [row[1] for row in (await reader.collect("Stores chart")).rows] == [1, 2, 3]
