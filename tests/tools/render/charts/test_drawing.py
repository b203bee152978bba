from contextlib import suppress
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handiwork.domain.datasets import Column
from handiwork.tools.render.charts.canvas import Canvas
from handiwork.tools.render.charts.colours import COOL, GREEN, GREY, RED, WARM
from handiwork.tools.render.charts.drawing import add_chart, draw
from handiwork.tools.render.charts.spec import ChartSpec
from handiwork.tools.render.receipts import PageReceipts
from handiwork.tools.render.selection import SpecError
from support.render import dataset
from support.samples import CHARTS, library

LIBRARY = library()


def chart_of(name, language="en", datasets=LIBRARY, **changes):
    return add_chart(PageReceipts(datasets, language), ChartSpec(**CHARTS[name] | changes))


def texts(chart):
    return list(ElementTree.fromstring(chart.svg).itertext())


def colours(chart):
    return [point.colour for point in chart.plot.points]


@pytest.mark.parametrize("name", CHARTS)
def test_no_text_is_clipped_or_on_another(name):
    plot = chart_of(name, "zh" if CHARTS[name]["dataset"] in ("d1", "d6") else "en").plot
    for width in (340, 500, 720):
        canvas = Canvas(width, live=False)
        height = draw(canvas, plot, 0, width, 0)
        boxes = {text: text.box for text in canvas.texts}
        assert [(a, b) for a, b in combinations(boxes, 2) if boxes[a].meets(boxes[b])] == []
        outside = [
            text
            for text, box in boxes.items()
            if box.left < -2 or box.top < -1 or box.right > width + 2 or box.bottom > height + 4
        ]
        assert outside == []


def test_a_forecast_has_values_weekdays_conditions_and_warm_highs():
    chart = chart_of("forecast", "zh")
    assert {"31°", "15°", "周三", "5月27日", "小雨转多云", "最高气温"} <= set(texts(chart))
    assert [series.colour for series in chart.plot.series] == [WARM, COOL]
    turned = chart_of("forecast", y=["最低气温", "最高气温"])
    assert [series.colour for series in turned.plot.series] == [COOL, WARM]


def test_gains_are_red_for_chinese_readers_and_green_for_others():
    assert colours(chart_of("sectors", "zh")) == [RED, RED, GREEN, GREEN, RED]
    assert colours(chart_of("sectors", "en")) == [GREEN, GREEN, RED, RED, GREEN]


def test_long_names_are_wrapped_whole():
    written = " ".join(texts(chart_of("suppliers")))
    assert all(row[0] in written for row in LIBRARY["d2"].rows)
    assert "$2.03B" in written


def test_one_colour_changes_no_other():
    before, after = colours(chart_of("share")), colours(chart_of("share", colors={"east": "red"}))
    assert after == [*before[:2], RED, *before[3:]]


def test_a_highlight_greys_the_rest():
    assert colours(chart_of("share", highlight="max")) == [COOL, *[GREY] * 4]


def test_titles_targets_and_notes_are_drawn():
    notes = [{"at": "West", "text": "New"}]
    chart = chart_of("years", x_title="Area", y_title="Takings", notes=notes)
    assert {"Area", "Takings", "Target $7M", "New"} <= set(texts(chart))


@pytest.mark.parametrize(
    ("change", "said"),
    [({"highlight": "Mars"}, '"North","South"'), ({"colors": {"East": '"><b'}}, "is no colour")],
)
def test_what_the_chart_lacks_is_named(change, said):
    with pytest.raises(SpecError, match=said):
        chart_of("share", **change)


def test_a_histogram_counts_each_value_once():
    data = {"d3": dataset(["Composite"], [[n] for n in (0, 9, 10, 10, 25, 50, None)], id="d3")}
    plot = chart_of("spread", datasets=data).plot
    assert [(point.x, point.y) for point in plot.points] == [
        *[("0–10", 2), ("10–20", 2), ("20–30", 1)],
        *[("30–40", 0), ("40–50", 0), ("50–60", 1)],
    ]
    assert "Missing values are not drawn (1)." in plot.notes


def test_a_collectors_note_stays_only_on_incomplete_data():
    for complete, count in ((True, 0), (False, 1)):
        changes = {"notes": ["Stopped at page 3."], "complete": complete}
        chart = chart_of("share", datasets={"d5": LIBRARY["d5"].model_copy(update=changes)})
        assert chart.notes.count("Stopped at page 3.") == count


NUMBERS = st.none() | st.integers(-(10**13), 10**13) | st.floats(-1e6, 1e6, width=32)
PLACES = {
    "text": st.text(max_size=30),
    "number": NUMBERS,
    "date": st.dates().map(str) | st.datetimes().map(str),
}


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_any_rows_give_well_formed_svg_or_a_reason(data):
    kind = data.draw(st.sampled_from(ChartSpec.model_fields["kind"].annotation.__args__))
    type_ = data.draw(st.sampled_from(list(PLACES)))
    rows = data.draw(st.lists(st.tuples(PLACES[type_], NUMBERS, NUMBERS).map(list), max_size=30))
    columns = [Column(name="x", type=type_), *(Column(name=n, type="number") for n in "ab")]
    extras = [{}, {"lines": ["b"]}, {"right": ["b"]}, {"y": ["a", "b"]}, {"target": {"value": 3}}]
    extras += [{"y": ["a", "b"], "panels": True}, {"notes": [{"at": "last", "text": "Here"}]}]
    spec = {"dataset": "d1", "title": "T", "kind": kind, "x": "x", "y": ["a"]}
    receipts = PageReceipts({"d1": dataset(columns, rows)}, "en")
    with suppress(SpecError):
        chart = add_chart(receipts, ChartSpec(**spec | data.draw(st.sampled_from(extras))))
        marks = ElementTree.fromstring(chart.svg).findall(".//*[@role='img']")
        assert len(marks) == len(chart.plot.drawn())


def test_a_total_row_is_not_drawn():
    data = LIBRARY["d5"].model_copy(update={"totals": [4]})
    chart = chart_of("share", datasets={"d5": data})
    assert (chart.plot.places(), chart.notes) == (["North", "South", "East", "West"], [])
