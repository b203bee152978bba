"""A finished document as a Word file."""

import io
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_UNDERLINE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from PIL import Image

from ..charts.colours import GRID, INK, MUTED, RULE
from ..charts.drawing import Chart, drawing, parts_of
from ..engine import chart_png
from ..sources import source_line
from ..typeset import Typeset
from .blocks import Paragraph, Picture, Span, Table, Tiles, blocks_of, cited, closing_notes, plain
from .columns import column_widths
from .fonts import ACCENT, CAUTION, CAUTION_WASH, CHINESE, LATIN, MONOSPACED, PANEL

MOST_ROWS = 2_000
# A4 and its margins, in points.
_PAGE, _MARGIN = (595, 842), 66
_WIDTH, _TALLEST = _PAGE[0] - 2 * _MARGIN, 620
# Each style's size, colour, and space before and after.
_STYLES = {
    "Normal": (10.5, INK, 0, 7),
    "Title": (24, INK, 0, 14),
    "Heading 1": (15, INK, 18, 6),
    "Heading 2": (12.5, INK, 14, 4),
    "Heading 3": (11, INK, 10, 3),
    "Caption": (10, INK, 10, 5),
    "Quote": (10.5, MUTED, 2, 8),
    "Footer": (9, MUTED, 0, 0),
    "Note": (8.5, MUTED, 3, 3),
    "Code": (9, INK, 2, 8),
    "Table Text": (9, INK, 3, 3),
    "Headline Figure": (18, INK, 6, 0),
    "Source": (9, MUTED, 0, 3),
}


def word_file(document: Typeset) -> bytes:
    writer, receipts = _Writer(document.receipts.language), document.receipts
    writer.file.core_properties.title = plain(document.title).text[:255]
    if not document.draft.soup.find("h1"):
        writer.write(plain(document.title), "Title")
    for block in blocks_of(document, MOST_ROWS):
        match block:
            case Paragraph():
                writer.paragraph(block)
            case Table():
                writer.table(block)
            case Tiles():
                writer.tiles(block)
            case Picture():
                writer.picture(block)
            case Chart():
                writer.chart(block)
    writer.notes(closing_notes(document))
    if receipts.sources:
        writer.write(plain(receipts.words["sources"]), "Heading 1")
    for entry in receipts.sources:
        text = plain(source_line(receipts, entry)).text
        parts = text.partition(entry.link) if entry.link else (text, "", "")
        line = Paragraph([Span(parts[0]), Span(parts[1], link=parts[1]), Span(parts[2])])
        writer.number(writer.write(line, "Source"), 0, entry.number)
    writer.file.save(out := io.BytesIO())
    return out.getvalue()


def _add(parent: Any, tag: str, **attributes: Any) -> Any:
    element = OxmlElement(tag, {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    parent.append(element)
    return element


def _colour(code: str) -> RGBColor:
    return RGBColor.from_string(code.lstrip("#"))


class _Writer:
    def __init__(self, language: str) -> None:
        self.file: Any = docx.Document()
        self._lists: dict[int, tuple[int, int]] = {}
        """For each depth, this holds the open numbered list and its last number."""
        self._style_ids: dict[str, str] = {}
        properties = self.file.core_properties
        properties.author = properties.comments = ""
        section = self.file.sections[0]
        section.page_width, section.page_height = map(Pt, _PAGE)
        section.left_margin = section.right_margin = Pt(_MARGIN)
        section.top_margin = section.bottom_margin = Pt(_MARGIN)
        footer = section.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        _add(_add(_add(footer._p, "w:fldSimple", instr="PAGE"), "w:r"), "w:t").text = "1"
        self._set_styles(language)

    def _set_styles(self, language: str) -> None:
        styles = self.file.styles
        # The template names its theme's fonts, which would win over these and lack Chinese.
        for fonts in styles.element.xpath("//w:rFonts"):
            fonts.attrib.clear()
            for script, name in (("ascii", LATIN), ("hAnsi", LATIN), ("eastAsia", CHINESE)):
                fonts.set(qn(f"w:{script}"), name)
        for languages in styles.element.xpath("//w:lang"):
            languages.set(qn("w:eastAsia"), "zh-CN")
        for border in styles["Title"].element.xpath(".//w:pBdr"):
            border.getparent().remove(border)
        for name, (size, colour, before, after) in _STYLES.items():
            if name not in styles:
                styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
            font, spacing = styles[name].font, styles[name].paragraph_format
            font.size, font.color.rgb = Pt(size), _colour(colour)
            spacing.space_before, spacing.space_after = Pt(before), Pt(after)
            # Chinese fonts bring tall lines of their own.
            roomy = name == "Normal" and language != "zh"
            spacing.line_spacing = 1.2 if roomy else 1.0
        styles["Title"].font.bold = styles["Headline Figure"].font.bold = True
        styles["Caption"].paragraph_format.keep_with_next = True
        styles["Quote"].paragraph_format.left_indent = Pt(18)
        styles["Quote"].font.italic = False
        styles["Code"].font.name = MONOSPACED

    def write(self, text: Paragraph, style: str, into: Any = None) -> Any:
        paragraph = into or self.file.add_paragraph()
        if style not in self._style_ids:  # Looking one up by its name scans all styles.
            self._style_ids[style] = self.file.styles[style].style_id
        paragraph._p.style = self._style_ids[style]
        for span in (span for span in text.spans if span.text):
            run = paragraph.add_run(span.text)
            looks = {"bold": span.bold, "italic": span.italic, "strike": span.struck}
            for name in (name for name, on in looks.items() if on):
                setattr(run.font, name, True)
            if span.code:
                run.font.name = MONOSPACED
            if span.doubted or span.link or span.cites:
                run.font.color.rgb = _colour(CAUTION if span.doubted else ACCENT)
            if span.doubted:
                _add(run._r.rPr, "w:shd", val="clear", fill=CAUTION_WASH)
            if span.unchecked:
                run.font.underline = WD_UNDERLINE.DOTTED
            if span.raised:
                run.font.superscript = True
            if span.link:
                link = _add(paragraph._p, "w:hyperlink")
                target = self.file.part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, True)
                link.set(qn("r:id"), target)
                link.append(run._r)
        return paragraph

    def paragraph(self, text: Paragraph) -> None:
        depth = f" {text.level + 1}" if text.level else ""
        style = {
            "heading": f"Heading {min(text.level, 3)}",
            "bullet": f"List Bullet{depth}",
            "number": f"List Number{depth}",
            "quote": "Quote",
            "code": "Code",
        }.get(text.style, "Normal")
        paragraph = self.write(text, style)
        if text.style == "number":
            self.number(paragraph, text.level, text.number)

    def number(self, paragraph: Any, depth: int, number: int) -> None:
        """Word counts on from the last list unless each has a numbering of its own."""
        current, last = self._lists.get(depth, (0, -2))
        if number != last + 1:
            numbering = self.file.part.numbering_part.element
            style = self.file.styles["List Number" + (f" {depth + 1}" if depth else "")]
            shared = numbering.num_having_numId(style.element.pPr.numPr.numId.val)
            own = numbering.add_num(shared.abstractNumId.val)
            own.add_lvlOverride(0).add_startOverride(number)
            current = own.numId
        self._lists[depth] = current, number
        properties = paragraph._p.get_or_add_pPr().get_or_add_numPr()
        properties.get_or_add_ilvl().val, properties.get_or_add_numId().val = 0, current

    def notes(self, notes: list[str]) -> None:
        for note in notes:
            self.write(plain(note), "Note")

    def _frame(self, widths: list[float]) -> Any:
        table = self.file.add_table(0, len(widths))
        table.autofit = False
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Pt(width)
        return table

    def table(self, block: Table) -> None:
        if block.caption:
            self.write(block.caption, "Caption")
        table = self._frame(column_widths(block, _WIDTH, 9, 12))
        for n, texts in enumerate(block.rows):
            row = table.add_row()
            _add(row._tr.get_or_add_trPr(), "w:cantSplit")
            if not n:
                _add(row._tr.trPr, "w:tblHeader")
            for cell, text, numeric in zip(row.cells, texts, block.numeric, strict=True):
                borders = _add(cell._tc.get_or_add_tcPr(), "w:tcBorders")
                _add(borders, "w:bottom", val="single", sz=4, color=(GRID if n else RULE)[1:])
                paragraph = self.write(text, "Table Text", cell.paragraphs[0])
                if numeric:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
                # A short table stays on one page, and a long one keeps a row with its header.
                if n < (len(block.rows) - 1 if len(block.rows) <= 12 else 2):
                    paragraph.paragraph_format.keep_with_next = True
                if not n:
                    _add(cell._tc.tcPr, "w:shd", val="clear", fill=PANEL)
                    for run in paragraph.runs:
                        run.bold = True
        self.notes(block.notes or [""])

    def tiles(self, block: Tiles) -> None:
        for start in range(0, len(block.tiles), across := 3 if len(block.tiles) > 4 else 4):
            tiles = block.tiles[start : start + across]
            row = self._frame([_WIDTH / len(tiles)] * len(tiles)).add_row()
            for cell, (value, label) in zip(row.cells, tiles, strict=True):
                _add(cell._tc.get_or_add_tcPr(), "w:shd", val="clear", fill=PANEL)
                self.write(value, "Headline Figure", cell.paragraphs[0])
                self.write(label, "Table Text", cell.add_paragraph())
            self.notes([""])

    def picture(self, picture: Picture, pixels_to_points: float = 0.5) -> None:
        with Image.open(io.BytesIO(picture.data)) as image:
            width, height = image.size
        scale = min(pixels_to_points, _WIDTH / width, _TALLEST / height)
        paragraph = self.file.add_paragraph()
        paragraph.paragraph_format.line_spacing = 1
        shape = paragraph.add_run().add_picture(io.BytesIO(picture.data), width=Pt(width * scale))
        shape._inline.attrib.update(dict.fromkeys(("distL", "distR"), "0"))
        shape._inline.docPr.set("descr", picture.description)

    def chart(self, chart: Chart) -> None:
        self.write(caption := cited(chart.title, chart.cites), "Caption")
        for part in parts_of(chart.plot, 32):
            self.picture(Picture(chart_png(drawing(part, 660, height=230)), caption.text))
        self.notes(chart.notes)
