import pytest

from handiwork.domain.errors import ActionError
from handiwork.tools.browser.surface import BrowserSurface
from handiwork.tools.browser.toolkit import BrowserToolkit
from handiwork.tools.procedures.fields import Reading, learn_field, read_field
from handiwork.tools.procedures.formats import Cell

VALUES = ["12.50", "7.25", "1,300.00"]


@pytest.fixture
async def outline(chromium, scope, site):
    toolkit = BrowserToolkit(chromium, scope)
    browser = await toolkit.open("t1")

    async def load(html):
        site.pages["/"] = html
        await browser.navigate(site.url)
        return await BrowserSurface(browser).page()

    yield load
    await toolkit.close()


@pytest.fixture
def read(outline):
    """`await read([(html, value), …], html)` learns from the pairs, and reads the last page."""

    async def read(seen, html):
        known = learn_field([Reading({}, await outline(page), value) for page, value in seen])
        try:
            return read_field("Field", known, await outline(html), {})
        except ActionError:
            return "ask the model"

    return read


async def test_a_value_is_found_by_what_stands_around_it_wherever_it_has_moved(read):
    for layout in (
        "<table><tr><th>Net<td>{other}<tr><th>Gross<td>{value}</table>",
        "<table><tr><th>Net<th>Gross<tr><td>{other}<td>{value}</table>",
        "<div><div>Net</div><div>{other}</div></div><div><div>Gross</div><div>{value}</div></div>",
        "<div><b>{value}</b><p>gross</div><div><b>{other}</b><p>net</div>",
        "<p>🙂 It is {other} net, which makes {value} with tax.",
        "<p>净价：{other}元　含税价：{value}元",
        "<section><h2>Net</h2><p>{other}</section><section><h2>Gross</h2><p>{value}</section>",
        "<p><s>{other}</s> <span class=now>{value}</span>",
        "<label>Net <input value={other}></label><label>Gross <input value={value}></label>",
    ):
        pages = [layout.format(value=value, other=3 + n) for n, value in enumerate(VALUES)]
        moved = f"<p>99.99<table><tr><td>1<td>2<td>3</table>{pages[2]}"
        assert await read(zip(pages[:2], VALUES, strict=False), moved) == VALUES[2], layout


async def test_position_alone_is_never_enough(read):
    pages = [f"<ul><li>{n}1<li>{n}2<li>{n}3</ul>" for n in (1, 2, 3)]
    assert await read([(pages[0], "12"), (pages[1], "22")], pages[2]) == "ask the model"


async def test_two_fields_that_were_equal_go_to_the_model_where_they_part(read):
    page = "<dl><dt>Net<dd>{}<dt>Gross<dd>{}</dl>".format
    seen = [(page(5, 5), "5"), (page(6, 6), "6")]
    assert await read(seen, page(7, 7)) == "7"
    assert await read(seen, page(7, 8)) == "ask the model"
    assert await read([*seen, (page(7, 8), "8")], page(1, 2)) == "2"


async def test_a_gap_is_told_from_a_new_label_an_odd_value_and_an_error_page(read):
    page = "<dl><dt>Maker<dd>Acme{}</dl>".format
    seen = [(page(f"<dt>Weight<dd>{n} kg"), f"{n} kg") for n in (1, 2)] + [(page(""), None)]
    assert await read(seen, page("")) == "ask the model"
    seen.append(seen[-1])
    assert await read(seen, page("")) is None
    for odd in (page("<dt>Mass<dd>3 kg"), page("<dt>Weight<dd>on request"), "<p>Please sign in"):
        assert await read(seen, odd) == "ask the model"


async def test_a_value_that_has_grown_is_not_cut_short(read):
    page = "<dl><dt>Authors<dd>{}</dl>".format
    seen = [(page(f"<a href=#>{name}</a>"), name) for name in ("Ann", "Bo")]
    assert await read(seen, page("<a href=#>Cy</a>, <a href=#>Di</a>")) in (
        "Cy, Di",
        "ask the model",
    )


async def test_a_secret_is_masked_and_the_values_beside_it_are_still_found(outline, scope):
    scope.secrets.hide("hunter2-hunter2")
    page = await outline("<p>Key <b>hunter2-hunter2</b><dl><dt>Plan<dd>Gold</dl>")
    assert "hunter2" not in repr(page)
    assert [page.text_of(box) for box in page.boxes if box.label == "Plan"] == ["Gold"]


async def test_the_day_of_the_lessons_is_no_part_of_a_place(outline):
    pages = [await outline(f"<p>Date: 2027-03-09<pre>The code is E{n}.</pre>") for n in (1, 2, 3)]
    then = {"today": Cell("2027-03-09")}
    known = learn_field([Reading(then, pages[0], "E1"), Reading(then, pages[1], "E2")])
    assert read_field("Code", known, pages[2], {}) == "E3"


async def test_readings_that_part_are_named(outline):
    page = "<table><tr><th>Net<td>{}<tr><th>Gross<td>{}</table>".format
    known = learn_field([Reading({}, await outline(page(v, v)), v) for v in VALUES])
    with pytest.raises(ActionError, match="more than one reading of Price") as raised:
        read_field("Price", known, await outline(page("8.00", "9.50")), {})
    assert '"8.00"' in str(raised.value) and '"9.50"' in str(raised.value)
