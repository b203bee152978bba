import io
from xml.etree import ElementTree

import pytest
from openpyxl import load_workbook
from PIL import Image

from handiwork.domain.datasets import Column, Receipt
from handiwork.domain.errors import ActionError
from handiwork.tools.render.chart import ChartSpec, chart_editions, chart_page, render_chart
from handiwork.tools.render.charts.picking import plot_of
from handiwork.tools.render.receipts import PageReceipts
from support.render import brief_for, dataset, download, no_printer, overflows, weather

MARKS = ".role-mark path[aria-label]"


def spec_of(kind, x="Day", y=("High",), **more):
    return ChartSpec(dataset="d1", title="Week", kind=kind, x=x, y=list(y), **more)


def page_of(data, *arguments, **more):
    return chart_page(spec_of(*arguments, **more), {"d1": data}, "en")


def plot(data, *arguments, **more):
    return plot_of(PageReceipts({"d1": data}, "en"), spec_of(*arguments, **more))


async def labels(page):
    """From left to right."""
    return await page.locator(MARKS).evaluate_all(
        """(marks) => marks
            .sort((a, b) => a.getBoundingClientRect().x - b.getBoundingClientRect().x)
            .map((mark) => mark.getAttribute("aria-label"))"""
    )


@pytest.mark.parametrize("kind", ["line", "bar", "grouped", "stacked", "area", "scatter", "pie"])
async def test_every_kind_draws_each_value_in_row_order_and_no_gap(show, kind):
    page = await show(page_of(weather(), kind), width=390)
    found = await labels(page)
    wanted = ["Wed, High: 29°C", "Fri, High: 31°C", "Sat, High: 24°C"]
    assert (sorted(found) == sorted(wanted)) if kind == "pie" else (found == wanted)
    assert not await overflows(page)


async def test_a_line_breaks_at_a_gap(show):
    page = await show(page_of(weather(), "line"))
    assert (await page.get_attribute(".mark-line path", "d")).count("M") == 2


async def test_odd_names_work_and_stay_text(show):
    x, y = "a.b[0]", 'it\'s "</script>" \\'
    page = await show(page_of(dataset([x, y], [["</script>", 1], ["b", -2]]), "bar", x, [y]))
    assert await labels(page) == [f"</script>, {y}: 1", f"b, {y}: -2"]


async def test_the_tooltip_is_a_receipt(show):
    data = weather()
    data.receipts[0][1] = Receipt(0, "up to 29℃", False)
    page = await show(page_of(data, "bar"))
    await page.get_by_label("Wed, High: 29°C (Unverified)").hover()
    tooltip = await page.get_by_role("tooltip").inner_text()
    assert all(fact in tooltip for fact in ("Forecast", "up to 29℃", "Unverified", "2026-05-2"))


@pytest.mark.parametrize("from_file", [False, True])
async def test_two_axes_export_as_svg_and_png(show, from_file):
    page = await show(page_of(weather(), "bar", y=["Rain", "High"]), from_file=from_file)
    svg = ElementTree.fromstring(await download(page, "svg"))
    assert {"Week", "Rain (mm)", "High (°C)", "Sources: weather.example"} <= set(svg.itertext())
    assert Image.open(io.BytesIO(await download(page, "png"))).width > 1500


async def test_png_export_names_a_missing_font(show):
    page = await show(page_of(dataset(["Day", "High"], [["周一", 1]]), "bar"))
    # As without the font, every character comes out the same.
    await page.evaluate("CanvasRenderingContext2D.prototype.fillText = () => {}; null")
    await download(page, "png")
    assert "Noto Sans CJK" in await page.inner_text(".hw-chart [role=status]")


@pytest.mark.parametrize(
    ("first", "second", "value", "drawn"),
    [("°C", "°F", 212, 100), ("km", "m", 1500, 1.5), ("亿元", "万元", 5000, 0.5)],
)
def test_units_of_one_kind_are_converted(first, second, value, drawn):
    data = dataset(["Day", ("A", first), ("B", second)], [["Mon", 1, value]])
    found = plot(data, "grouped", y=["A", "B"])
    assert [(point.y, point.side) for point in found.points] == [(1, 0), (drawn, 0)]
    assert found.notes == [f"B is converted from {second} to {first}."]


SALES = [["Jan", "Tea", 1], ["Apr", "Tea", 2], ["Jan", "Cake", 4], ["Jan", "Tea", 7]]


@pytest.mark.parametrize(
    ("more", "drawn"),
    [
        ({}, [("Jan", 1), ("Apr", 2), ("Jan (2)", 4), ("Jan (3)", 7)]),
        ({"combine": "sum"}, [("Jan", 12), ("Apr", 2)]),
        ({"combine": "average"}, [("Jan", 4), ("Apr", 2)]),
        ({"combine": "sum", "series": "Item"}, [("Jan", 8), ("Apr", 2), ("Jan", 4)]),
        ({"combine": "sum", "sort": [{"column": "Sold"}], "limit": 1}, [("Apr", 2)]),
    ],
)
def test_rows_with_one_name_are_combined_only_when_asked(more, drawn):
    data = dataset(["Month", "Item", ("Sold", "$")], [*SALES, ["Total", None, 14]], totals=[4])
    found = plot(data, "bar", "Month", ["Sold"], **more)
    assert [(point.x, point.y) for point in found.points if point.y is not None] == drawn
    assert found.axes[0][0].unit == "$"
    assert any(note.startswith("4 rows are") for note in found.notes) == bool(more)


async def test_a_sum_has_a_receipt_and_its_table_and_workbook_agree(show):
    data = dataset(["Mo`nth", "Item", "Sold"], SALES)
    spec = spec_of("bar", "Mo`nth", ["Sold"], combine="sum", formats=["xlsx"])
    editions = chart_editions(spec, {"d1": data}, "en")
    page = await show(editions["html"])
    await page.get_by_label("Jan, Sold: 12", exact=True).hover()
    assert "sum(" in (await page.get_by_role("tooltip").inner_text()).lower()
    cells = [*load_workbook(io.BytesIO(editions["xlsx"])).worksheets[0].values]
    assert [row[:2] for row in cells if row[0] in ("Jan", "Apr")] == [("Jan", 12), ("Apr", 2)]


def test_combine_leaves_distinct_rows_alone_and_refuses_a_column_that_it_would_drop():
    assert plot(weather(), "bar", combine="sum").spec.dataset == "d1"
    data = dataset(["Day", "Item", "High"], SALES)
    with pytest.raises(ActionError, match="only drawn columns"):
        plot(data, "bar", combine="sum", label="Item")


def test_currencies_are_kept_apart():
    data = dataset(["Day", ("A", "$"), ("B", "¥"), ("C", "€")], [["Mon", 1, 7, 2]])
    assert [point.side for point in plot(data, "bar", y=["A", "B"]).points] == [0, 1]
    for kind, y in (("stacked", ["A", "B"]), ("line", ["A", "B", "C"])):
        with pytest.raises(ActionError, match="cannot share an axis"):
            plot(data, kind, y=y)


def test_rows_of_one_name_stay_separate_bars():
    data = dataset(["Day", "High"], [["Mon", 1], ["Mon", 2]])
    assert plot(data, "bar").places() == ["Mon", "Mon (2)"]


def test_a_row_missing_from_one_series_is_a_gap():
    day = Column(name="Day", type="date")
    rows = [[f"2026-05-0{n}", city, n] for n in (1, 2, 3) for city in "AB" if (n, city) != (2, "B")]
    found = plot(dataset([day, "City", "High"], rows), "line", series="City")
    assert found.scale == "temporal"
    assert [point.series for point in found.points if point.y is None] == ["B"]


def test_text_cannot_be_drawn_as_a_value():
    with pytest.raises(ActionError, match='"High","Low","Rain"'):
        plot(weather(), "bar", y=["Day"])


async def test_a_fault_in_the_rows_goes_back_to_the_model(scope, decider):
    kinds = iter(["pie", "bar"])
    decider.script = lambda _: spec_of(next(kinds)).model_dump()
    brief = await brief_for(scope, dataset(["Day", "High"], [["Mon", -3], ["Tue", 4]]))
    result = await render_chart(scope, brief, no_printer)
    first, second = decider.questions
    assert "A pie needs values above zero" in second.messages[-1].text
    assert first.key != second.key
    assert result.text.startswith("Made the bar chart Week.html")


async def test_a_total_row_is_not_counted_among_the_combined_rows(scope, decider):
    decider.script = lambda _: spec_of("bar", "Month", ["Sold"], combine="sum").model_dump()
    data = dataset(["Month", "Item", "Sold"], [*SALES, ["Total", None, 14]], totals=[4])
    result = await render_chart(scope, await brief_for(scope, data), no_printer)
    assert "over the 4 rows of d1" in result.text
