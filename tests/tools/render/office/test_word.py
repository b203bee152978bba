import io
import zipfile

import docx
from docx.enum.text import WD_UNDERLINE
from PIL import Image

from support.samples import HEADLINES, chart, library, published, table

MARKDOWN = "\n\n".join(
    [
        '## 销售\n\nThe North sold {{d5["North"].Sales}}. <b>Tags</b> stay text.',
        HEADLINES,
        "### Steps\n\n1. One\n2. Two\n   - Within\n\nThen:\n\n1. Again",
        chart("forecast"),
        table("d2", "Suppliers"),
    ]
)


async def test_a_report_has_real_styles_every_value_and_numbered_sources(scope):
    data = (await published(scope, MARKDOWN, formats=["docx"]))["docx"]
    file = docx.Document(io.BytesIO(data))
    styled = [(paragraph.style.name, paragraph.text) for paragraph in file.paragraphs]
    assert styled[:3] == [
        ("Title", "Annual sales review"),
        ("Heading 1", "销售"),
        ("Normal", "The North sold $9,870,000[1]. <b>Tags</b> stay text."),
    ]
    assert {
        ("Heading 2", "Steps"),
        ("List Bullet 2", "Within"),
        ("Caption", "Suppliers[3]"),
    } <= set(styled)
    lists = [p._p.pPr.numPr.numId.val for p in file.paragraphs if p.style.name == "List Number"]
    assert lists[0] == lists[1] != lists[2]
    tiles, suppliers = ([[cell.text for cell in row.cells] for row in t.rows] for t in file.tables)
    assert tiles[0][0] == "$9.87M\nNorth, the largest region[1]"
    assert suppliers[0] == ["Company", "Revenue ($)", "Growth (%)"]
    assert [[n, int(r.replace(",", "")), float(g)] for n, r, g in suppliers[1:]] == library()[
        "d2"
    ].rows
    assert len(file.inline_shapes) == 1
    assert [text.split(" · ")[1] for style, text in styled if style == "Source"] == [
        f"https://data.example/{path}" for path in ("regions", "beijing", "suppliers")
    ]
    styles = zipfile.ZipFile(io.BytesIO(data)).read("word/styles.xml").decode()
    assert 'w:eastAsia="Microsoft YaHei"' in styles
    assert "eastAsiaTheme" not in styles


async def test_figures_without_a_source_look_different(scope):
    markdown = 'The North sold {{d5["North"].Sales}}. Mars sold $77,123,456. It has 5 shops.'
    file = docx.Document(io.BytesIO((await published(scope, markdown, formats=["docx"]))["docx"]))
    runs = {run.text: run for run in file.paragraphs[1].runs}

    def marked(run):
        return run.underline == WD_UNDERLINE.DOTTED or bool(run._r.xpath("w:rPr/w:shd"))

    assert [marked(runs[text]) for text in ("$9,870,000", "$77,123,456")] == [False, True]


async def test_a_designed_page_with_a_webp_picture_becomes_word_and_slides(scope):
    Image.new("RGB", (40, 30)).save(picture := io.BytesIO(), "WEBP")
    await scope.workspace.save_file("sky.webp", picture.getvalue(), "download")
    template = """<h1>Regions</h1><img src="sky.webp" alt="Sky">
    {% for row in d5 %}<div><h3>{{ row["Region"] }}</h3><b>{{ row["Margin"] }}</b></div>
    {% endfor %}"""
    files = await published(scope, "", template=template, formats=["docx", "pptx"])
    file = docx.Document(io.BytesIO(files["docx"]))
    assert len(file.inline_shapes) == 1
    assert {"North[2]", "31.5%[2]"} <= {paragraph.text for paragraph in file.paragraphs}
    assert b"31.5%" in files["slides.html"]
