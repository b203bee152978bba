import io
import json
import zipfile
from datetime import date

import openpyxl
import pytest

from handiwork.domain.errors import ActionError
from handiwork.tools.data.actions import read_table
from handiwork.tools.data.files import workbook
from handiwork.tools.data.ingest import ingest
from support.datasets import act, pdf_of

CLEAN = "城市,价格,邮编\n杭州,1234.5,010\n成都,38,610\n北京,7,100\n"
NAMES = ["城市", "价格", "邮编"]
ROWS = [["杭州", 1234.5, "010"], ["成都", 38, "610"], ["北京", 7, "100"]]
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]


async def attach(scope, name, data):
    data = data.encode() if isinstance(data, str) else data
    result = await ingest(scope, await scope.workspace.save_file(name, data, "upload"))
    return result, [await scope.workspace.dataset(made) for made in result.datasets]


def xlsx(edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book.worksheets[0])
    book.save(out := io.BytesIO())
    return out.getvalue()


SAVED = {
    "gbk.csv": CLEAN.encode("gbk"),
    "bom.csv": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf16.csv": CLEAN.replace(",", "\t").encode("utf-16"),
    "unmarked.tsv": CLEAN.replace(",", "\t").encode("utf-16-le"),
    "semicolons.csv": CLEAN.replace(",", ";").replace("1234.5", "1.234,5"),
    "stated.csv": "sep=|\n" + CLEAN.replace(",", "|"),
    "titled.csv": "价格表,,\n导出时间:,2024-05-01,\n,,\n" + CLEAN + "\n注：含税\n",
    "gappy.csv": CLEAN.replace("\n", ",\n\n"),
    "paged.csv": CLEAN.replace("北京", "城市,价格,邮编\n北京"),
    "guarded.csv": CLEAN.replace("010", '="010"'),
    "units.csv": CLEAN.replace("杭州", ",元,\n杭州"),
    "ruled.csv": CLEAN.replace("杭州", "---,-,\n杭州"),
    "totalled.csv": CLEAN + "合计,1279.5,\n",
    "renamed.xls": CLEAN.replace(",", "\t"),
    "plain.xlsx": xlsx(S=[["价格表"], [], [None, *NAMES], *([None, *row] for row in ROWS)]),
    "wrapped.json": json.dumps({"code": 0, "data": {"list": RECORDS}}),
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "arrays.json": json.dumps([NAMES, *ROWS]),
    "split.json": json.dumps({"columns": NAMES, "data": ROWS}),
    "columns.json": json.dumps({name: [r[name] for r in RECORDS] for name in NAMES}),
}


@pytest.mark.parametrize("name", SAVED)
async def test_a_file_as_people_save_it_reads_like_a_clean_one(scope, name):
    _, [dataset] = await attach(scope, name, SAVED[name])
    assert ([column.name for column in dataset.columns], dataset.rows) == (NAMES, ROWS)
    source = dataset.sources[dataset.receipts[0][1].source]
    [snapshot] = await scope.workspace.snapshots()
    assert (source.kind, source.location, source.snapshot) == ("file", name, snapshot.id)
    assert dataset.receipts[0][1].text in snapshot.text


@pytest.mark.parametrize(
    ("data", "rows"),
    [
        ("name,town\nZoë,Köln\n".encode("cp1252"), [["Zoë", "Köln"]]),
        (
            "城市,備註\n臺北,這裡的天氣很好\n高雄,歡迎來到這個城市\n".encode("big5"),
            [["臺北", "這裡的天氣很好"], ["高雄", "歡迎來到這個城市"]],
        ),
        ("tea,38\nrice,7\n", [["tea", 38], ["rice", 7]]),
        ("city,2023,2024\nRome,5,6\n", [["Rome", 5, 6]]),
        (",a\nx,1\ny,2\n", [["x", 1], ["y", 2]]),
        ("price\n1,5\n2,25\n", [[1.5], [2.25]]),
        ("a;b\nx;1.234\n", [["x", "1.234"]]),
        ("date,n\n45366,1\n", [["2024-03-15", 1]]),
        ("a,b\nx,#DIV/0!\ny,2\n", [["x", None], ["y", 2]]),
        ('a,b\n5" disk,"two\r\nlines"\n', [['5" disk', "two\nlines"]]),
    ],
)
async def test_small_files_are_not_misread(scope, data, rows):
    _, [dataset] = await attach(scope, "a.csv", data)
    assert dataset.rows == rows


@pytest.mark.parametrize(
    ("data", "notes"),
    [
        ("name,n\nMüller,1\n".encode("cp1252"), ["The encoding was guessed to be cp1252."]),
        ("name,n\nMüller,1\n".encode(), []),
        (b"name,n\nMiller,1\n", []),
    ],
)
async def test_the_note_names_an_encoding_that_could_be_another(scope, data, notes):
    _, [dataset] = await attach(scope, "a.csv", data)
    assert dataset.notes == notes


async def test_stacked_tables_become_two_datasets(scope):
    _, datasets = await attach(scope, "a.csv", CLEAN + "\n库存\n商品,数量\n茶,5\n米,6\n")
    assert [dataset.rows for dataset in datasets] == [ROWS, [["茶", 5], ["米", 6]]]


async def test_each_sheet_is_a_dataset_and_one_can_be_asked_for(scope):
    data = xlsx(Cover=[["Read me"], ["Draft"]], Empty=[], Prices=[NAMES, *ROWS])
    _, datasets = await attach(scope, "a.xlsx", data)
    assert [dataset.title for dataset in datasets] == ["a.xlsx › Prices", "a.xlsx › Cover"]
    result, dataset = await act(scope, read_table, file="a.xlsx", sheet="prices")
    assert len(result.datasets) == 1 and dataset.rows == ROWS
    with pytest.raises(ActionError, match="It has: Prices, Cover"):
        await act(scope, read_table, file="a.xlsx", sheet="Costs")


async def test_a_workbooks_formats_merges_and_formulas_are_understood(scope):
    def edit(sheet):
        for area in ("A1:A2", "B1:C1", "D1:D2", "E1:E2", "A3:A4"):
            sheet.merge_cells(area)
        for row in (3, 4):
            sheet.cell(row, 2).number_format = "0.0%"
            sheet.cell(row, 3).number_format = '"¥"#,##0'

    rows = [
        ["Region", "June", None, "Day", "Sum"],
        [None, "Share", "Sales"],
        ["East", 0.07, 1.234, date(2024, 6, 1), "=C3*2"],
        [None, 0.5, 9, date(2024, 6, 2)],
    ]
    _, [dataset] = await attach(scope, "a.xlsx", xlsx(edit, S=rows))
    columns = [(column.name, column.unit) for column in dataset.columns]
    assert columns[:3] == [("Region", None), ("June Share", "%"), ("June Sales", "¥")]
    assert dataset.rows == [
        ["East", 7, 1.234, "2024-06-01", None],
        ["East", 50, 9, "2024-06-02", None],
    ]
    assert "E3" in dataset.notes[0]


async def test_json_keeps_long_ids_and_flattens_objects(scope):
    _, [dataset] = await attach(scope, "a.json", '[{"id": 12345678901234567890, "at": {"x": 1}}]')
    assert [column.name for column in dataset.columns] == ["id", "at.x"]
    assert dataset.rows == [["12345678901234567890", 1]]


@pytest.mark.parametrize(
    ("name", "data", "told"),
    [
        ("a.pdf", pdf_of("Annual report", "More"), "2 pages"),
        ("a.md", "# 计划\n第一步".encode("gbk"), "# 计划"),
        ("a.json", '{"debug": true}', "debug"),
    ],
)
async def test_prose_is_described_and_left_for_extraction(scope, name, data, told):
    result, datasets = await attach(scope, name, data)
    assert not datasets and told in result.text and "extract_content" in result.text


def zipped(name, content):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return out.getvalue()


BROKEN = {
    "empty.csv": (b"", "is empty"),
    "commas.csv": (",,\n,,\n", "no filled cells"),
    "shifted.csv": ("a,b\nx,1\ny,1,200\nz,3\n", "line 3 has 3 cells"),
    "quote.csv": ('a,b\nx,"1\ny,2\nz,3\n', "quote on line 2"),
    "cut.json": ('[{"a": 1},\n{"a"', "line 2"),
    "twice.json": ('[{"a": 1, "a": 2}]', "'a' twice"),
    "deep.json": ("[" * 100_000, "nested more than"),
    "cut.xlsx": (SAVED["plain.xlsx"][:900], "damaged XLSX"),
    "bomb.xlsx": (zipped("xl/workbook.xml", b" " * 2_000_000), "unpacks to more than"),
    "letter.docx": (zipped("word/document.xml", b"x"), "damaged or unusual Word file"),
    "old.xls": (b"\xd0\xcf\x11\xe0" + bytes(50), "damaged XLS file"),
    "cut.pdf": (b"%PDF-1.4 nothing", "damaged"),
    "scan.pdf": (pdf_of(""), "scan"),
    "photo.png": (b"\x89PNG\r\n", "image/png"),
    "program.bin": (bytes(range(256)) * 4, "binary"),
}


@pytest.mark.parametrize("name", BROKEN)
async def test_a_file_that_cannot_be_read_names_the_cause(scope, monkeypatch, name):
    monkeypatch.setattr(workbook, "MOST_UNZIPPED", 1_000_000)
    data, cause = BROKEN[name]
    with pytest.raises(ActionError, match=f"Cannot read {name}: .*{cause}"):
        await attach(scope, name, data)
