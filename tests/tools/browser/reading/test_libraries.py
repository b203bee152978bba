"""`collect` on the grids of real component libraries."""

import re

import pytest

from support.libraries import AG_GRID, ANTD, ELEMENT, JQUERY, crates, show

NAMES = ["Crate", "Town", "Kg"]
AG_COLUMNS = "[{field: 'crate', pinned: 'left'}, {field: 'town'}, {field: 'kg', pinned: 'right'}]"


def names(dataset):
    return [column.name for column in dataset.columns]


async def collect_each(browser, files, script, html=""):
    """Collects by every table or list that the observation offers, the largest first."""
    page = await show(browser, files, script, "C-100", html)
    regions = re.findall(r"\[(\d+)\]<(?:table|list) (?:rows|items)=(\d+)", page)
    assert regions, page
    for index, _ in sorted(regions, key=lambda region: -int(region[1])):
        result = await browser.do("collect", index=int(index))
        yield await browser.env.scope.workspace.dataset(result.datasets[0])


async def collect(browser, files, script, html=""):
    return await anext(collect_each(browser, files, script, html))


def ag_grid(options):
    return f"app.style.height = '400px'; agGrid.createGrid(app, {{{options}}})"


async def test_a_table_that_scrolls_by_the_wheel_is_read_to_its_end(browser):
    data = await collect(browser, ANTD, """mount(h(antd.Table, {virtual: true, pagination: false,
      size: 'small', scroll: {x: 700, y: 400}, columns, dataSource: crates(60)}))""")  # fmt: skip
    assert (names(data), data.rows, data.complete) == (NAMES, crates(60), True)


async def test_columns_that_are_not_drawn_are_scrolled_to(browser):
    data = await collect(browser, AG_GRID, ag_grid("""
      columnDefs: [{field: 'crate', pinned: 'left'}, ...times(16, k => ({field: 'Day ' + k}))],
      rowData: crates(24).map((row, i) =>
        ({...row,
          ...Object.fromEntries(times(16, k => ['Day ' + k, i * 100 + k]))}))"""))  # fmt: skip
    assert names(data) == ["Crate", *(f"Day {k}" for k in range(16))]
    assert data.rows == [[f"C-{100 + i}", *range(i * 100, i * 100 + 16)] for i in range(24)]
    assert data.complete


@pytest.mark.parametrize("count", [3, 50])
async def test_pinned_summaries_become_notes(browser, count):
    data = await collect(browser, AG_GRID, ag_grid(f"""
      columnDefs: {AG_COLUMNS}, rowData: crates({count}),
      pinnedTopRowData: [{{crate: 'Mean', kg: 7}}],
      pinnedBottomRowData: [{{crate: 'All', town: 'Any', kg: 999}}]"""))  # fmt: skip
    assert (names(data), data.rows, data.complete) == (NAMES, crates(count), True)
    assert "Mean | 7" in str(data.notes)
    assert "All | Any | 999" in str(data.notes)


async def test_a_grids_own_pager_is_found(browser):
    options = f"""columnDefs: {AG_COLUMNS}, rowData: crates(17), pagination: true,
      paginationPageSize: 6, paginationPageSizeSelector: false"""
    data = await collect(browser, AG_GRID, ag_grid(options))
    assert (data.rows, data.complete) == (crates(17), True)


async def test_overlaid_tables_are_one_grid_whichever_is_named(browser):
    script = """new Vue({el: '#app', data: {rows: crates(5)}, template: `<div style="width:700px">
      <el-table :data=rows><el-table-column fixed prop=crate label=Crate width=200 />
      <el-table-column prop=town label=Town width=600 />
      <el-table-column fixed=right prop=kg label=Kg width=150 /></el-table></div>`})"""
    found = [(names(d), d.rows, d.complete) async for d in collect_each(browser, ELEMENT, script)]
    assert len(found) > 1
    assert found == [(NAMES, crates(5), True)] * len(found)


@pytest.mark.parametrize(
    ("files", "script"),
    [
        (ANTD, "mount(h(antd.Table, {size: 'small', columns, dataSource: crates(23)}))"),
        (
            ELEMENT,
            """new Vue({el: '#app', data: {all: crates(23), page: 1}, template: `<div>
            <el-table :data="all.slice(page * 5 - 5, page * 5)"><el-table-column fixed prop=crate
            label=Crate /><el-table-column prop=town label=Town /><el-table-column prop=kg
            label=Kg /></el-table><el-pagination layout="total, prev, pager, next" :total=23
            :page-size=5 :current-page.sync=page /></div>`})""",
        ),
    ],
    ids=["Ant Design", "Element"],
)
async def test_a_pager_is_followed_unasked(browser, files, script):
    data = await collect(browser, files, script)
    assert (data.rows, data.complete) == (crates(23), True)


async def test_an_opened_row_keeps_its_details_to_itself(browser):
    data = await collect(browser, ANTD, """mount(h(antd.Table, {pagination: false, columns,
      dataSource: crates(4), expandable: {defaultExpandedRowKeys: [1],
      expandedRowRender: () => 'Keep dry'}}))""")  # fmt: skip
    assert names(data) == [*NAMES, "Details"]
    assert [row[3] for row in data.rows] == [None, "Keep dry", None, None]


async def test_columns_folded_under_a_row_are_read(browser):
    files = [
        *JQUERY,
        "datatables.net/js/dataTables.min.js",
        "datatables.net-responsive/js/dataTables.responsive.min.js",
    ]
    html = "<style>.dtr-control {cursor: pointer}</style><table id=t></table>"
    data = await collect(browser, files, """new DataTable(t, {responsive: true, data: crates(13),
      columns: columns.map((c, at) =>
        ({title: c.title, data: c.dataIndex, className: at ? 'none' : ''}))})""", html)  # fmt: skip
    assert (names(data), data.rows, data.complete) == (NAMES, crates(13), True)


async def test_switches_ticks_and_unnamed_icons_are_told_apart(browser):
    script = """new Vue({el: '#app', data: {rows: crates(3)}, template: `<el-table :data=rows>
      <el-table-column type=selection /><el-table-column prop=crate label=Crate />
      <el-table-column label=Live v-slot="{row}">
        <el-switch :value="row.key == 1" /></el-table-column>
      <el-table-column label=Paid v-slot="{row}">
        <i :class="row.key ? 'el-icon-check' : 'el-icon-close'" /></el-table-column>
      <el-table-column label=Mood v-slot="{row}"><svg width=16 height=16>
        <circle r=8 :fill="row.key % 2 ? 'red' : 'green'" /></svg>
      </el-table-column></el-table>`})"""
    data = await collect(browser, ELEMENT, script)
    assert data.rows == [
        ["C-100", "✗", "✗", "icon 1"],
        ["C-101", "✓", "✓", "icon 2"],
        ["C-102", "✗", "✓", "icon 1"],
    ]
    assert "not read in: Mood" in str(data.notes)
