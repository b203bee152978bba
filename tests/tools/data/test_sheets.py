"""Workbooks in three formats, merged cells and blank lines."""

import io
import zipfile
from datetime import date

import openpyxl
import pytest
import xlwt

from handiwork.domain.errors import ActionError
from handiwork.tools.data.files.delimited import read_delimited
from handiwork.tools.data.files.workbook import read_workbook


def xlsx(rows, *merged):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merged:
        book.active.merge_cells(area)
    book.save(out := io.BytesIO())
    return out.getvalue()


def ods(*rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{"".join(rows)}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return out.getvalue()


def ods_row(*cells, times=1):
    return (
        f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'
    )


def ods_cell(value, kind="string", more=""):
    held = "" if kind == "string" else f'office:value="{value}"'
    return (
        f'<table:table-cell office:value-type="{kind}" {held} {more}>'
        f"<text:p>{value}</text:p></table:table-cell>"
    )


def read(data):
    [table] = read_workbook(data, "en")
    return [table.headers, *table.rows]


def test_an_xls_file_is_read_with_its_dates_and_merges():
    sheet = (book := xlwt.Workbook()).add_sheet("S")
    for place, name in enumerate(["城市", "Day", "Amount"]):
        sheet.write(1, place + 1, name)
    sheet.write_merge(2, 3, 1, 1, "杭州")
    for row in (2, 3):
        sheet.write(row, 2, date(2024, 6, row), xlwt.easyxf(num_format_str="yyyy-mm-dd"))
        sheet.write(row, 3, row * 1.5)
    book.save(out := io.BytesIO())
    assert read(out.getvalue()) == [
        ["城市", "Day", "Amount"], ["杭州", "2024-06-02", "3"], ["杭州", "2024-06-03", "4.5"],
    ]  # fmt: skip


def test_an_ods_file_is_read_with_its_formats_and_merges():
    figures = ods_cell(0.07, "percentage") + ods_cell(5, "currency", 'office:currency="EUR"')
    data = ods(
        ods_row("<table:table-cell/>", times=2),
        ods_row(*map(ods_cell, ["City", "Share", "Price"])),
        ods_row(ods_cell("Oslo", more='table:number-rows-spanned="2"'), figures),
        ods_row("<table:covered-table-cell/>", figures),
        ods_row('<table:table-cell table:number-columns-repeated="1024"/>', times=1_000_000),
    )
    assert read(data) == [["City", "Share", "Price"], *[["Oslo", "7%", "5 EUR"]] * 2]


def test_a_sheet_too_wide_and_long_to_hold_is_refused_before_it_is_read():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(out := io.BytesIO())
    wide = ods_cell(1, "float", 'table:number-columns-repeated="16000"')
    for data in (out.getvalue(), ods(ods_row(wide, times=1_000_000))):
        with pytest.raises(ActionError, match="as far as row 1,0"):
            read(data)


@pytest.mark.parametrize(
    ("rows", "merged", "headers"),
    [
        ([["Name", None, "Pay"], ["Ann", "Lee", 5200]], ["A1:B1"], ["Name", "Name", "Pay"]),
        ([["Name", None, "Pay"], ["Ann", "Lee", "open"]], ["A1:B1"], ["Name", "Name", "Pay"]),
        ([["Name", "Pay", None], ["Ann", "n/a", "n/a"]], ["B1:C1"], ["Name", "Pay", "Pay"]),
        ([["Name", "Pay", None], ["Ann", 2000, 2010]], ["B1:C1"], ["Name", "Pay", "Pay"]),
        ([["Staff"], ["Name", "City", "Pay"], ["Ann", "Oslo", 1]], ["A1:C1"], None),
    ],
)
def test_a_merged_heading_swallows_no_row(rows, merged, headers):
    more = ["Bob", 7, 6100] if "B1:C1" in merged else ["Bob", "Ray", 6100]
    found = read(xlsx([*rows, more], *merged))
    assert found[0] == (headers or rows[1])
    assert [row[0] for row in found[1:]] == ["Ann", "Bob"]


def test_a_header_of_several_levels_becomes_one_in_a_workbook_and_in_text():
    years = [["City", "Sales", None], [None, 2023, 2024], ["Oslo", 5, 6]]
    expected = [["City", "Sales 2023", "Sales 2024"], ["Oslo", "5", "6"]]
    assert read(xlsx(years, "B1:C1")) == expected
    three = [["City", "Sales", None], [None, "H1", None], [None, "Q1", "Q2"], ["Oslo", 5, 6]]
    assert read(xlsx(three, "A1:A3", "B1:C1", "B2:C2"))[0] == ["City", "Sales H1 Q1", "Sales H1 Q2"]
    [table] = read_delimited("City,Sales,\n,Net,Gross\nOslo,5,6\nLima,7,8\n", "en")
    assert table.headers == ["City", "Sales Net", "Sales Gross"]


def test_an_amount_merged_over_rows_counts_once():
    rows = [["Order", "Item", "Postage"], ["A", "tea", 5], [None, "rice", None]]
    assert read(xlsx(rows, "A2:A3", "C2:C3"))[1:] == [["A", "tea", "5"], ["A", "rice", ""]]


def test_a_row_of_words_after_a_blank_line_is_a_header_only_if_it_looks_like_one():
    text = "Name,Q1,Q2\nAnn,1,2\nBob,3,5\n\n{}\nDi,7,1\n"
    assert len(read_delimited(text.format("Cy,sick,leave"), "en")) == 1
    assert len(read_delimited(text.format("Team,Won,Lost"), "en")) == 2


@pytest.mark.parametrize("row", ["Cy,Rome,pending", "Cy,Rome,", "Cy,Oslo,none yet", "Cy,Rome,TBD"])
def test_a_blank_line_swallows_no_row(row):
    text = f"Name,City,Pay\nAnn,Oslo,1\nBob,Lima,2\n\n{row}\nDi,Bern,4\n"
    [table] = read_delimited(text, "en")
    assert [row[0] for row in table.rows] == ["Ann", "Bob", "Cy", "Di"]
