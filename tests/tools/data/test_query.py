import asyncio

import pytest

from handiwork.domain.datasets import Receipt, Source
from handiwork.domain.errors import ActionError
from handiwork.llm.tokens import count_tokens
from handiwork.prompts import compact_json
from handiwork.tools.data.actions import query
from handiwork.tools.data.sql import pinyin, sandbox, spill
from support.datasets import act, stored

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture(autouse=True)
async def phones(scope):
    rows = [
        ["Mate", "厦门", "¥1,200"],
        ["Pixel", "重庆", "1200元"],
        ["Mi", "重庆", Receipt(0, "¥800", False)],
    ]
    await stored(scope, ["Name", "城市", "Price"], rows)
    source = Source(kind="file", location="cities.csv")
    await stored(scope, ["城市", "人口"], [["重庆", "3200万"], ["厦门", "530万"]], source=source)


async def ask(scope, sql):
    return (await act(scope, query, sql=sql))[1]


def kinds(dataset):
    return [[dataset.sources[r.source].kind for r in row] for row in dataset.receipts]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT Name, Price FROM d1 WHERE Price > 1000 ORDER BY Name DESC",
        'select "name", (price) as p from D1 order by p desc, 1 desc limit 2;',
        "WITH t(a, b) AS (SELECT Name, Price FROM d1) SELECT * FROM t ORDER BY a DESC LIMIT 1",
        "SELECT x.* FROM (SELECT Name, Price FROM d1) x WHERE Name IN (SELECT max(Name) FROM d1)",
        "SELECT DISTINCT Name, Price FROM d1 ORDER BY 1 DESC",
        "SELECT Name, Price FROM d1 WHERE Name = 'Pixel' UNION ALL SELECT 城市, 人口 FROM d2",
        "SELECT Name, coalesce(NULL, Price) FROM d1 ORDER BY Name DESC",
        "SELECT Name, CASE WHEN Price > 5 THEN Price ELSE 0 END FROM d1 ORDER BY Name DESC",
        "SELECT Name, iif(Price > 5, Price, 0) FROM d1 ORDER BY Name COLLATE pinyin DESC",
        "SELECT Name, (SELECT Price FROM d1 b WHERE b.Name = a.Name) FROM d1 a ORDER BY 1 DESC",
        "SELECT Name, Price FROM d1 JOIN d2 USING (城市) ORDER BY 人口 DESC, Price DESC",
        "SELECT Name, Price FROM (SELECT *, rank() OVER (PARTITION BY 城市 ORDER BY Price DESC) r"
        " FROM d1) WHERE r = 1 ORDER BY 城市",
    ],
)
async def test_a_cell_that_passes_through_keeps_its_own_receipt(scope, sql):
    result = await ask(scope, sql)
    assert result.rows[0] == ["Pixel", 1200]
    assert result.receipts[0][1].text == "1200元"
    assert kinds(result)[0] == ["page", "page"]


async def test_a_join_keeps_each_sides_source_and_unit(scope):
    result = await ask(scope, "SELECT * FROM d1 LEFT JOIN d2 ON d1.城市 = d2.城市 LIMIT 1")
    assert [c.name for c in result.columns] == ["Name", "城市", "Price", "城市 2", "人口"]
    assert kinds(result) == [["page", "page", "page", "file", "file"]]
    assert (result.columns[2].unit, result.receipts[0][4].text) == ("¥", "530万")


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 城市, sum(Price) FROM d1 GROUP BY 城市",
        "SELECT 城市, round(avg(Price), 1) FROM d1 GROUP BY 1",
        "SELECT 城市, median(Price) FROM d1 GROUP BY 1",
        "SELECT 城市, Price + 1 FROM d1 WHERE Name != 'Pixel' ORDER BY 1",
    ],
)
async def test_a_computed_cell_shows_its_query_and_is_as_sure_as_its_inputs(scope, sql):
    result = await ask(scope, sql)
    assert [row[1].verified for row in result.receipts] == [False, True]
    source = result.sources[result.receipts[1][1].source]
    assert (source.kind, source.location, source.inputs) == ("query", sql, ["d1"])
    assert (result.columns[1].origin, result.columns[1].unit) == ("computed", "¥")


async def test_counts_and_ranks_are_computed(scope):
    sql = "SELECT count(*), row_number() OVER (), sum(count(*)) OVER () FROM d1 GROUP BY 城市"
    result = await ask(scope, sql)
    assert result.rows == [[2, 1, 3], [1, 2, 3]]
    assert kinds(result) == [["query"] * 3] * 2
    assert result.outline().unverified == 0


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 1200",
        "SELECT 1200 AS Price FROM d1",
        "SELECT 'Mate' FROM d1 WHERE Name = 'Mi'",
        "VALUES (31.7)",
        "SELECT * FROM (VALUES (5), (6))",
        "WITH t(x) AS (VALUES (5)) SELECT x * 2 FROM t, d1",
        "SELECT 9 UNION ALL SELECT Price FROM d1",
        "SELECT CASE Name WHEN 'Mate' THEN 999 ELSE Price END FROM d1",
        "SELECT 77 EXCEPT SELECT Price FROM d1 WHERE random() IS NOT NULL",
    ],
)
async def test_literals_are_the_models(scope, sql):
    result = await ask(scope, sql)
    assert (kinds(result)[0][0], result.receipts[0][0].verified) == ("model", False)


async def test_a_rate_that_the_model_supplied_is_noted(scope):
    assert "7.1" in (await ask(scope, "SELECT Price / 7.1 * 100 FROM d1")).notes[0]


async def test_a_random_sample_keeps_what_can_be_told(scope):
    result = await ask(scope, "SELECT Name, random() FROM d1")
    assert [row[0] for row in kinds(result)] == ["page"] * 3


async def test_chinese_sorts_and_groups_by_pinyin(scope):
    cities = ["厦门", "长沙", "重庆", "北京", "长春", "六安", "西安", "成都"]
    await stored(scope, ["city"], [[city] for city in cities])
    result = await ask(scope, "SELECT initial(city), city, pinyin(city) FROM d3 ORDER BY city")
    assert " ".join(row[0] + row[1] for row in result.rows) == (
        "B北京 C长春 C长沙 C成都 C重庆 L六安 X西安 X厦门"
    )
    assert result.rows[4][2] == "chong qing"


async def test_a_small_result_is_shown_whole_and_a_large_one_is_not(scope):
    small, _ = await act(scope, query, sql="SELECT 0.1 + 0.2, 人口 FROM d2")
    assert "[0.3,32000000]\n[0.3,5300000]" in small.text
    large, _ = await act(scope, query, sql=ENDLESS + "SELECT i FROM n LIMIT 5000")
    assert "5000 rows" in large.text and len(large.text) < 200


async def test_integer_division_is_pointed_out(scope):
    result, _ = await act(scope, query, sql="SELECT Price / 7 FROM d1")
    assert "Integer division" in result.text


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ('SELECT "Prise" FROM d1', r'no such column: Prise.*d1\("Name", "城市", "Price"\)'),
        ("SELECT * FROM phones", r"no such table.*d1\(.*d2\("),
        ("DELETE FROM d1", "only read"),
        ("ATTACH 'other.db' AS other", "only read"),
        ("PRAGMA table_info(d1)", "only read"),
        ("SELECT 1; SELECT 2", "one statement"),
        ("-- nothing", "empty"),
        ("SELECT x'00'", "binary"),
        ("SELECT zeroblob(5000000)", "too big"),
        (ENDLESS + "SELECT hex(zeroblob(400000)) FROM n", "too large"),
    ],
)
async def test_a_bad_query_names_its_cause(scope, sql, message):
    with pytest.raises(ActionError, match=message):
        await ask(scope, sql)
    assert len(await scope.workspace.datasets()) == 2


async def test_an_endless_query_is_stopped(scope, monkeypatch):
    monkeypatch.setattr(sandbox, "SECONDS", 0.05)
    with pytest.raises(ActionError, match="stopped after"):
        await ask(scope, ENDLESS + "SELECT count(*) FROM n")


async def test_cancelling_ends_the_statement(scope, monkeypatch):
    loop, started, closed = asyncio.get_running_loop(), asyncio.Event(), asyncio.Event()
    monkeypatch.setattr(sandbox, "SECONDS", 600)
    monkeypatch.setattr(sandbox, "pinyin", lambda _: loop.call_soon_threadsafe(started.set) and "")
    close = sandbox.Sandbox.close
    monkeypatch.setattr(
        sandbox.Sandbox, "close", lambda self: (close(self), loop.call_soon_threadsafe(closed.set))
    )
    task = asyncio.create_task(
        ask(scope, ENDLESS + "SELECT count(*), pinyin('a') FROM n WHERE pinyin('b') = ''")
    )
    await started.wait()
    task.cancel()
    await asyncio.wait_for(closed.wait(), 60)
    assert len(await scope.workspace.datasets()) == 2


async def test_a_sort_that_fills_the_disk_is_stopped(scope, monkeypatch):
    monkeypatch.setattr(spill, "MOST_BYTES", 2_000_000)
    with pytest.raises(ActionError, match="2 MB of temporary files"):
        await ask(scope, ENDLESS + "SELECT hex(randomblob(500)) FROM n ORDER BY 1")


async def test_only_sorting_a_long_table_needs_pinyin(scope, monkeypatch):
    await stored(scope, ["city", "n"], [[city, "1"] for city in ["厦门", "重庆", "重庆"] * 700])
    for sql in (
        "SELECT city FROM d3 GROUP BY 1 ORDER BY 1",
        "WITH t(c) AS (SELECT city FROM d3) SELECT DISTINCT c AS x FROM t ORDER BY x",
        "SELECT city FROM d3 UNION SELECT city FROM d3 ORDER BY city",
        "SELECT min(city) FROM (SELECT * FROM d3)",
    ):
        assert (await ask(scope, sql)).rows[0] == ["重庆"], sql
    monkeypatch.setattr(pinyin, "pinyin", None)
    result = await ask(scope, "SELECT city, count(city) FROM d3 GROUP BY city ORDER BY 2 DESC")
    assert result.rows == [["重庆", 1400], ["厦门", 700]]


UNITS = {
    "Sales - Cost": "million $",
    "round(sum(Sales) * 1.0 / count(*), 1)": "million $",
    "Sales * 1.1": "million $",
    "Sales / 1000.0": "billion $",
    "Sales * 7.1": "million",
    "Sales * 0.92 AS sales_eur": "million EUR",
    "Sales * Rate / 100": "million $",
    "Sales / Staff": "million $",
    "Sales / Area": "million $/m²",
    "Sales * 1.0 / Cost": None,
    "(Sales - Cost) * 100.0 / Cost": "%",
    "100.0 * Sales / (SELECT sum(Sales) FROM d4)": "%",
    "Sales - lag(Sales, 1, 0) OVER ()": "million $",
    "sum(CASE WHEN Staff > 1 THEN Sales ELSE 0 END)": "million $",
    "(SELECT max(gain) FROM (SELECT Sales - Cost AS gain FROM d4))": "million $",
    "Wait / 60.0": "h",
    "Wait / 2": "min",
    "count(Sales)": None,
    "length(Sales)": None,
    "Sales + Wait": None,
}


async def test_a_computed_column_has_the_unit_that_its_arithmetic_gives(scope):
    headers = ["Sales ($m)", "Cost ($m)", "Rate (%)", "Staff", "Area (m²)", "Wait (min)"]
    await stored(scope, headers, [["120", "80", "5", "4", "30", "90"]])
    await ask(scope, 'SELECT "Sales ($m)" AS Sales, "Cost ($m)" AS Cost, * FROM d3')
    result = await ask(scope, f"SELECT {', '.join(UNITS)} FROM d4")
    assert dict(zip(UNITS, (column.unit for column in result.columns), strict=True)) == UNITS
    assert result.columns[-1].note == "Mixes different units: million $, min"


async def test_a_pages_total_row_is_shown_but_never_summed(scope):
    await stored(scope, ["City", "N"], [["a", "10"], ["b", "20"], ["c", "30"], ["Total", "60"]])
    assert (await ask(scope, "SELECT * FROM d3 ORDER BY N DESC")).totals == [0]
    for table in ("d3", "d4"):
        result = await ask(scope, f"SELECT sum(N), count(*), max(N) FROM {table}")
        assert result.rows == [[60, 3, 30]] and "total rows" in result.notes[0]
    assert (await ask(scope, "SELECT sum(N) FROM d3 WHERE City = 'Total'")).rows == [[60]]


async def test_a_result_has_a_title_of_its_own(scope):
    result = await ask(scope, "SELECT Name, Price FROM d1 WHERE Price > 1000")
    assert result.title == "Name, Price where price > 1000 from Table"


def test_the_schema_is_small():
    assert count_tokens(compact_json(query.schema)) < 70
