"""A dataset is complete only if nothing on its page suggests more."""

import pytest


def rows(start, end):
    return [[f"Tent {n}", n] for n in range(start, end)]


def table(start, end, title="Tents", attributes=""):
    body = "".join(f"<tr><td>{name}<td>{n}" for name, n in rows(start, end))
    return f"<table {attributes}><caption>{title}</caption><tr><th>Name<th>Stock{body}</table>"


def three_pages(pager):
    def page(request):
        n = int(request.query.get("p", 1))
        return table(n * 4 - 4, n * 4) + pager(n)

    return {"/list": page}


def numbers(n):
    links = (f"<b>{k}</b>" if k == n else f"<a href=?p={k}>{k}</a>" for k in (1, 2, 3))
    return f"<div>{' '.join(links)}</div>"


@pytest.mark.parametrize(
    "page",
    [
        f"<p>28 results</p>{table(0, 6)}",
        f"<div><div>{table(0, 6)}</div></div><div>共 <b>28</b> 条</div>",
        f"<h2>Tents (28)</h2>{table(0, 6)}",
        table(0, 6, attributes="aria-rowcount=29"),
    ],
    ids=["above", "below", "heading", "aria-rowcount"],
)
async def test_fewer_rows_than_announced_are_counted_in_the_note(reader, page):
    await reader.open(page)
    data = await reader.collect("table rows")
    assert (data.rows, data.complete) == (rows(0, 6), False)
    assert "6 of the 28" in data.notes[0]


async def test_counts_of_other_things_are_not_the_lists(reader):
    await reader.open(f"""<a href=/cart>30 items</a><h2>Poles</h2><p>90 results</p>
      {table(0, 3, "Poles")}<h2>Second</h2>{table(0, 6)}<p>Total: 400</p>
      <h2>Pegs</h2><p>70 results</p>{table(0, 3, "Pegs")}""")
    assert (await reader.collect("Tents")).complete


@pytest.mark.parametrize(
    "pager",
    [numbers, lambda n: f"<a href=?p={n + 1}>Next</a>" * (n < 3)],
    ids=["numbers", "next"],
)
async def test_a_pager_is_followed_without_being_named(reader, pager):
    await reader.visit(three_pages(pager), "/list")
    data = await reader.collect("Tents")
    assert (data.rows, data.complete) == (rows(0, 12), True)


async def test_a_list_begun_on_its_second_page_is_not_whole(reader):
    await reader.visit(three_pages(numbers), "/list?p=2")
    data = await reader.collect("Tents")
    assert (data.rows, data.complete) == (rows(4, 12), False)


@pytest.mark.parametrize(
    "control",
    ["<form method=post action=/on><button>Next</button></form>", "<a href=/on>Next</a>"],
    ids=["a form that posts", "another chapter"],
)
async def test_a_control_that_may_be_no_pager_is_named_but_not_clicked(reader, site, control):
    await reader.open(table(0, 4) + control)
    assert not (await reader.collect("Tents")).complete
    assert f"next={reader.browser.index('Next')}" in reader.result.text
    assert not site.hits("/on")


async def test_a_pager_that_does_nothing_proves_no_end(reader):
    await reader.open(f"{table(0, 4)}<button>Next page</button>")
    assert not (await reader.collect("Tents")).complete


async def test_a_page_limit_says_how_much_there_is(reader):
    await reader.visit(three_pages(lambda n: f"{numbers(n)} 12 results"), "/list")
    assert "4 of the 12" in (await reader.collect("Tents", max_pages=1)).notes[0]


async def test_columns_that_were_not_read_are_named_or_counted(reader):
    await reader.open("""<table aria-label=Tents aria-colcount=5>
      <tr><th>Name<th>Stock<th hidden>Cost
      <tr><td>Dome<td>4<td hidden>90</table>""")
    data = await reader.collect("Tents")
    assert (data.rows, data.complete) == ([["Dome", 4]], False)
    assert "2 of the 5 columns" in data.notes[0]
    assert "(Cost)" in data.notes[1]


GRID = """<div id=b role=grid aria-label=Tents style="height:200px;overflow:OVERFLOW"></div><script>
  const row = (n, style = '') => `<div role=row style="height:20px;${style}">
    <span role=gridcell>Tent ${n}</span> <span role=gridcell>${n}</span></div>`;
  const span = (a, b) => [...Array(b - a).keys()].map(k => a + k); SCRIPT</script>"""


@pytest.mark.parametrize(
    "script",
    [
        """let y = 0; (b.onwheel = e => { y = Math.max(0, Math.min(600, y + (e?.deltaY ?? 0)));
        b.innerHTML = `<div style="height:800px;position:relative;transform:translateY(${-y}px)">${
          span(y / 20 | 0, Math.min((y / 20 | 0) + 11, 40))
          .map(n => row(n, `position:absolute;top:${n * 20}px`)).join('')}</div>` })()""",
        """let at = 9; (b.onwheel = e => {
        at = Math.max(0, Math.min(30, at + 3 * Math.sign(e?.deltaY ?? 0)));
        b.innerHTML = span(at, at + 10).map(n => row(n)).join('') })()""",
    ],
    ids=["moved by a transform", "only redrawn"],
)
async def test_a_list_without_a_scrollbar_is_turned_by_the_wheel(reader, script):
    await reader.open(GRID.replace("OVERFLOW", "hidden").replace("SCRIPT", script))
    moved = await reader.browser.do("scroll", direction="down", index=reader.browser.index("Tents"))
    assert moved.text.startswith("Scrolled down")
    data = await reader.collect("Tents")
    assert (data.rows, data.complete) == (rows(0, 40), True)


async def test_room_for_rows_that_never_come_is_not_an_end(reader):
    script = "b.innerHTML = `<div style=height:2000px>${span(0, 10).map(n => row(n)).join('')}`"
    await reader.open(GRID.replace("OVERFLOW", "auto").replace("SCRIPT", script))
    data = await reader.collect("Tents")
    assert not data.complete
    assert "10 of about 100" in data.notes[0]


async def test_stacked_figures_and_raised_digits_do_not_run_together(reader):
    page = await reader.open("""<table><caption>Chips</caption>
      <tr><th>Clock<th>Gates<th>Price<th>Sold
      <tr><td>825<br>900<td>5×10<sup>9</sup><td>$19<sup>99</sup><td>4,310<sup>2</sup>
      <tr><td><p>64<p>128<td>7<td>$8<span style="font-size:9px;vertical-align:top">50</span><td>9
      </table>""")
    assert "825; 900 | 5×10⁹ | $19.99 | 4,310²\n64; 128 | 7 | $8.50 | 9" in page
    data = await reader.collect("Chips")
    assert [[row[0], *row[2:]] for row in data.rows] == [
        ["825; 900", 19.99, 4310],
        ["64; 128", 8.5, 9],
    ]


async def test_a_remark_between_rows_does_not_head_those_below(reader):
    await reader.open("""<table aria-label=Tents><tr><th>Name<th>Stock<tr><td>Dome<td>4
      <tr><td colspan=2>Sold as seen<tr><td>Ridge<td>7</table>""")
    data = await reader.collect("Tents")
    assert data.rows == [["Dome", 4], ["Ridge", 7]]
    assert "Sold as seen" in str(data.notes)


async def test_a_unit_stated_above_a_table_reaches_its_columns(reader):
    await reader.open("""<p>单位：万元</p><table aria-label=收入><tr><th>地区<th>收入
      <tr><td>华东<td>1,200<tr><td>华南<td>860</table>""")
    assert "元" in (await reader.collect("收入")).columns[1].unit
