import io

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from handiwork.domain.errors import ActionError
from handiwork.tools.data.documents import open_document
from handiwork.tools.data.files import office
from handiwork.tools.data.ingest import ingest
from handiwork.tools.knowledge.passages import passages_of

ROWS = [
    ["地区", "销售额", ""],
    ["", "上半年", "下半年"],
    ["华北", "1,200", "1,350"],
    ["华南", "980", "1,010"],
]
NAMES = ["地区", "销售额 上半年", "销售额 下半年"]
VALUES = [["华北", 1200, 1350], ["华南", 980, 1010]]


def fill(table):
    table.cell(0, 0).merge(table.cell(1, 0))
    table.cell(0, 1).merge(table.cell(0, 2))
    for r, row in enumerate(ROWS):
        for c, text in enumerate(row):
            if text:
                table.cell(r, c).text = text


def saved(file):
    file.save(out := io.BytesIO())
    return out.getvalue()


def word():
    file = docx.Document()
    file.add_heading("年度回顾", 1)
    changes = "<w:del><w:r><w:delText>十</w:delText></w:r></w:del>"
    changes += "<w:ins><w:r><w:t>十五天</w:t></w:r></w:ins>"
    file.add_paragraph("年假为")._p.extend(parse_xml(f"<w:p {nsdecls('w')}>{changes}</w:p>"))
    file.add_paragraph("面积 40 m").add_run("2").font.superscript = True
    file.add_table(1, 2).cell(0, 0).text = "签名"
    file.add_paragraph("各地销售")
    fill(file.add_table(4, 3))
    return saved(file)


def slides():
    file = pptx.Presentation()
    first, second = (file.slides.add_slide(file.slide_layouts[5]) for _ in range(2))
    first.shapes.title.text, second.shapes.title.text = "各地销售", "Share"
    fill(first.shapes.add_table(4, 3, 0, 10**6, 10**6, 10**6).table)
    data = CategoryChartData(number_format="0%")
    data.categories = ["Tea", "Coffee"]
    data.add_series("Share", [0.25, 0.75])
    second.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 10**6, 10**6, data)
    second.shapes.add_group_shape().shapes.add_textbox(0, 0, 1, 1).text = "Grouped words"
    second.notes_slide.notes_text_frame.text = "Mention the harvest"
    return saved(file)


async def attach(scope, name, data):
    result = await ingest(scope, await scope.workspace.save_file(name, data, "upload"))
    return result, [await scope.workspace.dataset(made) for made in result.datasets]


async def test_a_word_file_gives_its_tables_and_its_text(scope):
    result, [table] = await attach(scope, "download", word())
    assert ([column.name for column in table.columns], table.rows) == (NAMES, VALUES)
    assert table.title.startswith("各地销售")
    assert "# 年度回顾\n年假为十五天\n面积 40 m²\n| 签名 |" in result.text


async def test_slides_give_their_tables_charts_and_notes(scope):
    _, [table, chart] = await attach(scope, "deck.pptx", slides())
    assert ([column.name for column in table.columns], table.rows) == (NAMES, VALUES)
    assert (chart.rows, chart.columns[1].unit) == ([["Tea", 25], ["Coffee", 75]], "%")
    second = (await open_document(scope, "deck.pptx")).pages[1]
    assert all(text in second for text in ("# Share", "Grouped words", "Mention the harvest"))


def test_both_can_be_knowledge():
    assert "年假为十五天" in passages_of("a.docx", word())[0].text
    assert [p.page for p in passages_of("a.pptx", slides()) if "harvest" in p.text] == [2]


async def test_a_file_that_cannot_be_read_says_why(scope, monkeypatch):
    for name, data, why in [
        ("cut.docx", word()[:5000], "damaged"),
        ("old.doc", b"\xd0\xcf\x11\xe0" + bytes(600), "save it as plain DOCX"),
        ("blank.docx", saved(docx.Document()), "has no text"),
    ]:
        with pytest.raises(ActionError, match=f"Cannot read {name}: .*{why}"):
            await attach(scope, name, data)
    monkeypatch.setattr(office, "_MOST_XML", 1000)
    with pytest.raises(ActionError, match="unpacks to more than"):
        await attach(scope, "bomb.docx", word())
