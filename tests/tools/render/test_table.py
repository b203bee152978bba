import csv
import io
from datetime import datetime

import openpyxl
import pytest
from bs4 import BeautifulSoup

from handiwork.domain.datasets import Column, Receipt, Source
from handiwork.domain.errors import ActionError
from handiwork.tools.render.table import TableSpec, render_table, table_page
from support.render import brief_for, dataset, download, no_printer, overflows, text_of, weather


def page_of(data, *others, language="en", **spec):
    library = {each.id: each for each in (data, *others)}
    return table_page(TableSpec(dataset=data.id, title="Week", **spec), library, language)


def rows_in(html):
    rows = BeautifulSoup(html, "html.parser").select("tbody tr")
    return [[cell.get_text() for cell in row.find_all(["td", "th"])] for row in rows]


async def column(page, number):
    return await page.locator(f"tbody td:nth-child({number})").all_text_contents()


async def test_the_model_chooses_columns_order_and_count(scope, decider):
    decider.script = lambda _: {
        "dataset": "d1",
        "title": "最热/两天",
        "columns": ["day", "High (°C)"],
        "sort": [{"column": "High", "descending": True}],
        "limit": 2,
    }
    result = await render_table(scope, await brief_for(scope, weather()), no_printer)
    file = await scope.workspace.file(result.files[0])
    assert (file.name, file.kind, file.media_type) == ("最热_两天.html", "artifact", "text/html")
    html = await text_of(scope, file.id)
    assert rows_in(html) == [["Fri", "31"], ["Wed", "29"]]
    assert "Shows 2 of 4 rows." in html
    assert "2 of 4 rows of d1" in result.text


async def test_a_wrong_column_is_answered_with_the_real_ones(scope, decider):
    decider.script = lambda _: {"dataset": "d1", "title": "x", "columns": ["Maximum"]}
    with pytest.raises(ValueError, match='"Day","High","Low","Rain"'):
        await render_table(scope, await brief_for(scope, weather()), no_printer)


async def test_without_rows_the_planner_is_told_to_fetch_first(scope):
    with pytest.raises(ActionError, match="First have the browser or tools agent"):
        await render_table(scope, await brief_for(scope, dataset(["a"], [])), no_printer)


def test_text_sorts_by_pinyin_and_gaps_go_last():
    cities = dataset(["城市"], [["重庆"], [None], ["西安"], ["北京"], ["合肥"]])
    html = page_of(cities, sort=[{"column": "城市", "descending": True}])
    assert rows_in(html) == [["西安"], ["合肥"], ["重庆"], ["北京"], ["–"]]


def test_numbers_keep_their_digits_and_years_get_no_separator():
    mean = Column(name="Mean", type="number", origin="computed")
    data = dataset(
        ["Year", ("Price", "$"), "Longitude", mean, "Id"],
        [[2025, 1234.5, 116.397128, 10 / 3, 2**63], [2026, 7, 1e-7, 0.1 + 0.2, 1]],
    )
    assert rows_in(page_of(data)) == [
        ["2025", "1,234.5", "116.397128", "3.33", "9223372036854775808"],
        ["2026", "7.0", "0.0000001", "0.30", "1"],
    ]


async def test_a_reader_sorts_filters_and_groups(show):
    page = await show(page_of(weather()))
    for order in (
        ["Sat", "Wed", "Fri", "Thu"],
        ["Fri", "Wed", "Sat", "Thu"],
        ["Wed", "Thu", "Fri", "Sat"],
    ):
        await page.get_by_role("button", name="High").click()
        assert await column(page, 1) == order
    await page.fill("[name=filter]", "FRI")
    assert await column(page, 1) == ["Fri"]
    await page.select_option("[name=within]", label="Low")
    await page.fill("[name=filter]", ">= 17")
    assert await column(page, 1) == ["Wed", "Fri"]
    await page.select_option("[name=group]", label="Group by: Low")
    assert await page.locator(".hw-group").all_text_contents() == ["171 row", "191 row"]


async def test_a_click_shows_where_a_cell_came_from(show):
    data = weather(notes=["Stopped at a login wall."], complete=False)
    data.receipts[2][1] = Receipt(0, "about 31℃", False)
    page = await show(page_of(data))
    assert await page.locator("td[data-mark=unverified]").all_text_contents() == ["31"]
    assert "incomplete.\nStopped at a login wall." in await page.inner_text(".hw-notes")
    await page.click("td[data-mark]")
    receipt = await page.get_by_role("dialog").inner_text()
    for fact in ("31 °C", "Unverified", "https://weather.example/week", "about 31℃", "2026-05-2"):
        assert fact in receipt
    await page.keyboard.press("Escape")
    assert not await page.get_by_role("dialog").is_visible()


async def test_computed_and_judged_cells_say_so(show):
    query = Source(kind="query", location="SELECT avg(High) FROM d1", inputs=["d1"])
    mean = dataset(
        ["Mean", Column(name="Feel", origin="model")], [[28, "warm"]], id="d2", source=query
    )
    mean.sources.append(Source(kind="model"))
    mean.receipts[0][1] = Receipt(1, "warm", False)
    page = await show(page_of(mean, weather()))
    await page.focus("td")
    await page.keyboard.press("Enter")
    receipt = await page.get_by_role("dialog").inner_text()
    assert all(fact in receipt for fact in (query.location, "Weather (d1)", "Forecast"))
    await page.keyboard.press("ArrowRight")
    await page.keyboard.press("Enter")
    assert "Supplied by the model" in await page.get_by_role("dialog").inner_text()


@pytest.mark.parametrize("from_file", [False, True])
async def test_text_stays_text_on_the_page_and_in_exports(show, from_file):
    texts = ["</script><img src=x><!--", "=1+1", '"北京", 晴\n多云', "007", "javascript:alert(1)"]
    columns = ['a.b["<i>"]', ("n", "%"), Column(name="On", type="date")]
    data = dataset(columns, [[text, -1.5, "2026-05-27"] for text in texts])
    page = await show(page_of(data, language="zh"), from_file=from_file, width=390)
    assert await column(page, 1) == texts
    assert await page.locator("tbody a, tbody img").count() == 0
    assert not await overflows(page)

    book = openpyxl.load_workbook(io.BytesIO(await download(page, "xlsx")))
    header, *rows = book["数据"].iter_rows()
    assert [cell.value for cell in header] == ['a.b["<i>"]', "n (%)", "On"]
    assert [(row[0].value, row[0].data_type) for row in rows] == [(text, "s") for text in texts]
    assert [cell.value for cell in rows[0][1:]] == [-1.5, datetime(2026, 5, 27)]
    assert book["来源"]["C2"].value == "https://weather.example/week"

    _, *rows = csv.reader(io.StringIO((await download(page, "csv")).decode("utf-8-sig")))
    assert [row[0] for row in rows] == [texts[0], "'=1+1", *texts[2:]]
    assert rows[0][1] == "-1.5"


async def test_a_long_table_draws_one_page_but_exports_and_prints_all(show):
    page = await show(page_of(dataset(["Item", "N"], [[f"item {n}", n] for n in range(10_050)])))
    assert await page.locator("tbody tr").count() == 200
    await page.select_option("[name=page]", label="10001–10050")
    assert (await column(page, 1))[-1] == "item 10049"
    assert len((await download(page, "csv")).splitlines()) == 10_051
    printed = await page.evaluate(
        """() => ["beforeprint", "afterprint"].map((name) => {
            dispatchEvent(new Event(name));
            return document.querySelectorAll("tbody tr").length;
        })"""
    )
    assert printed == [10_050, 50]


async def test_the_buttons_save_the_rows_that_pass_the_filter_in_their_order(show):
    data = weather()
    data.sources.append(Source(kind="page", location="https://weather.example/2"))
    data.receipts[2] = [Receipt(1, "")] * 4
    page = await show(page_of(data, columns=["Day", "Low"]))
    await page.fill("[name=filter]", ">15")
    await page.get_by_role("button", name="Low").click()
    saved = await download(page, "xlsx")
    book = openpyxl.load_workbook(io.BytesIO(saved))
    assert list(book["Data"].values)[1:] == [("Thu", 16), ("Wed", 17), ("Fri", 19)]
    assert list(book["Sources by row"].values)[1:] == [
        ("Thu", "[1]"),
        ("Wed", "[1]"),
        ("Fri", "[2]"),
    ]
    assert book["Data"].auto_filter.ref
    assert b">Sat<" not in saved
    assert (await download(page, "csv")).splitlines()[1:] == [b"Thu,16", b"Wed,17", b"Fri,19"]
