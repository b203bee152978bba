import csv
import io
import zipfile
from datetime import datetime

import openpyxl
import pytest
import xlsxwriter

from handiwork.domain.datasets import Column, Receipt, Source
from handiwork.tools.data.ingest import ingest
from handiwork.tools.render.chart import ChartSpec, chart_editions
from handiwork.tools.render.selection import SpecError
from handiwork.tools.render.table import TableSpec, publish_table, table_editions
from support.render import dataset, weather
from support.samples import CHARTS, library

LIBRARY = library()


def book_of(datasets, language="en", **spec):
    spec = TableSpec(**{"dataset": "d1", "title": "T", "formats": ["xlsx"]} | spec)
    return openpyxl.load_workbook(io.BytesIO(table_editions(spec, datasets, language)["xlsx"]))


def values(sheet):
    def plain(value):
        return value.date().isoformat() if isinstance(value, datetime) else value

    return [list(map(plain, row)) for row in sheet.values]


def test_each_dataset_is_a_sheet_with_every_value():
    book = book_of(LIBRARY, title=LIBRARY["d1"].title, sheets=list(LIBRARY))
    assert book.sheetnames == [*(each.title for each in LIBRARY.values()), "Sources"]
    for each in LIBRARY.values():
        sheet = book[each.title]
        assert values(sheet)[1:] == each.rows
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", sheet.dimensions)
    assert [row[2] for row in values(book["Sources"])[1:]] == [
        each.sources[0].location for each in LIBRARY.values()
    ]
    assert [cell.number_format for cell in book["Suppliers"][2][1:]] == ['"$"#,##0', '#,##0.0"%"']
    assert book["北京七天天气"]["A2"].is_date


def test_text_stays_text_and_what_excel_would_alter_becomes_text():
    texts = ["=1+1", "{=A1}", "007", "<r><t>x</t></r>", "a;=1", "https://a.example/", "-5"]
    day = Column(name="=Day", type="date")
    data = dataset(["Text", "Id", day], [[text, 2**63, "1850-01-01"] for text in texts])
    sheet = book_of({"d1": data})["Data"]
    assert values(sheet) == [
        ["Text", "Id", "=Day"],
        *([t, str(2**63), "1850-01-01"] for t in texts),
    ]
    assert {cell.data_type for row in sheet for cell in row} == {"s"}
    spec = TableSpec(dataset="d1", title="T", formats=["csv"])
    text = table_editions(spec, {"d1": data}, "en")["csv"].decode("utf-8-sig")
    assert [row[0] for row in csv.reader(io.StringIO(text))][1:] == ["'=1+1", *texts[1:-1], "'-5"]
    assert '"a;=1"' in text


def test_sheets_get_names_that_excel_allows():
    title = "'Q1/Q2: [a] very long title that goes on and on"
    datasets = {name: weather(id=name, title=title) for name in ("d1", "d2")}
    datasets["d3"] = weather(id="d3", title="sources")
    assert book_of(datasets, title=title, sheets=["d2", "d3"]).sheetnames == [
        *("Q1 Q2   a  very long title tha", "Q1 Q2   a  very long title 2", "sources", "Sources 2")
    ]


def test_rows_keep_their_own_sources_and_doubtful_cells_are_marked():
    data = weather()
    data.sources.append(Source(kind="page", location="https://weather.example/2"))
    data.receipts[3] = [Receipt(1, "")] * 4
    data.receipts[0][1] = Receipt(0, "29", False)
    book = book_of({"d1": data})
    assert values(book["Sources by row"])[1:] == [
        *(["Wed", "[1]"], ["Thu", "[1]"], ["Fri", "[1]"], ["Sat", "[2]"])
    ]
    assert [
        cell.coordinate for row in book["Data"][2:5] for cell in row if cell.fill.fill_type
    ] == ["B2"]
    assert "Unverified" in [row[1] for row in values(book["Sources"])]


@pytest.mark.parametrize("name", CHARTS)
def test_a_native_chart_holds_every_value(name):
    spec = ChartSpec(**CHARTS[name], formats=["xlsx"])
    sheet = openpyxl.load_workbook(io.BytesIO(chart_editions(spec, LIBRARY, "en")["xlsx"]))["Chart"]
    data = LIBRARY[spec.dataset]
    if spec.kind == "heatmap":
        drawn = [value for row in values(sheet)[1:] for value in row[1:]]
    else:
        series = [s for chart in sheet._charts for part in chart._charts for s in part.series]
        cached = [(getattr(s, "yVal", None) or s.val).numRef.numCache.pt for s in series]
        drawn = [float(p.v) for points in cached[: -1 if name == "years" else None] for p in points]
    if spec.kind == "histogram":
        assert sum(drawn) == len(data.rows)
        return
    columns = [[c.name for c in data.columns].index(each) for each in spec.measures()]
    assert sorted(drawn) == sorted(row[n] for row in data.rows[: spec.limit] for n in columns)


def attached_workbook():
    book = xlsxwriter.Workbook(out := io.BytesIO())
    book.add_worksheet("Cover").write("A1", "Read me")
    sheet, bold = book.add_worksheet("Shops"), book.add_format({"bold": True})
    sheet.merge_range("A1:D1", "Our shops", bold)
    sheet.write_row("A3", ["Area", "Shop", "Sales", "Double"], bold)
    sheet.merge_range("A4:A5", "North", None)
    sheet.write("A6", "South")
    for row, (shop, sales) in enumerate([("Ash", 10), ("Elm", 25), ("Ash", 40)], 4):
        sheet.write_row(f"B{row}", [shop, sales])
        sheet.write_formula(f"D{row}", f"=C{row}*2", None, sales * 2)
    sheet.write_row("A7", ["Total", None, 75, 150])
    chart = book.add_chart({"type": "bar"})
    chart.add_series({"values": "=Shops!$C$4:$C$6"})
    sheet.insert_chart("J2", chart)
    book.close()
    return out.getvalue()


async def with_new_columns(scope, order):
    file = await scope.workspace.save_file("shops.xlsx", attached_workbook(), "upload")
    read = await scope.workspace.dataset((await ingest(scope, file)).datasets[0])
    added = [["=Ann", 4.5], ["Bo", None], ["Cy", 3.25]]
    rows = [read.rows[n] + added[n] for n in order]
    made = dataset([*read.columns, "Owner", "Rating"], rows)
    return TableSpec(
        dataset=(await scope.workspace.add_dataset(made)).id, title="T", into=file.name
    )


async def test_an_attached_workbook_comes_back_with_new_columns_and_all_else_as_it_was(scope):
    result = await publish_table(scope, await with_new_columns(scope, [2, 0, 1]))
    data = await scope.workspace.read(await scope.workspace.file(result.files[-1]))
    book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    assert values(book["Shops"])[2:] == [
        ["Area", "Shop", "Sales", "Double", "Owner", "Rating"],
        ["North", "Ash", 10, 20, "=Ann", 4.5],
        [None, "Elm", 25, 50, "Bo", None],
        ["South", "Ash", 40, 80, "Cy", 3.25],
        ["Total", None, 75, 150, None, None],
    ]
    assert book["Shops"]["F3"].font.bold
    assert openpyxl.load_workbook(io.BytesIO(data))["Shops"]["D4"].value == "=C4*2"
    assert "https://weather.example/week" in str(values(book["Sources"]))
    old = await scope.workspace.read(await scope.workspace.file("shops.xlsx"))
    before, after = (zipfile.ZipFile(io.BytesIO(each)) for each in (old, data))
    assert {name for name in before.namelist() if before.read(name) != after.read(name)} == {
        *("[Content_Types].xml", "xl/_rels/workbook.xml.rels", "xl/workbook.xml"),
        *("xl/styles.xml", "xl/worksheets/sheet2.xml"),
    }


async def test_a_row_that_is_not_one_row_of_the_workbook_is_named(scope):
    with pytest.raises(SpecError, match=r'"Ash".* is not exactly one row'):
        await publish_table(scope, await with_new_columns(scope, [0, 0]))
