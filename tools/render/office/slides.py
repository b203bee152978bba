"""A laid-out deck as a PowerPoint file."""

import io
import math
import re
from typing import Any

import pptx
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Emu

from ....domain.language import Language
from ..charts.canvas import Box
from ..charts.colours import GRID, INK, MUTED, RULE, ink_on
from ..charts.drawing import panels_of
from .blocks import Paragraph, Picture, plain
from .fonts import ACCENT, CAUTION, CHINESE, LATIN, MONOSPACED, PANEL
from .layout import (
    COVER,
    FOOT,
    GAP,
    HEIGHT,
    INDENT,
    LEADING,
    PADDING,
    TITLE,
    WIDTH,
    Cells,
    Drawn,
    Slide,
    Words,
)
from .native import native_title
from .slide_charts import add_native_chart

_COVER_LAYOUT, _TITLE_ONLY = 0, 5
_PLAIN_TABLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"


def slides_file(deck: list[Slide], language: Language) -> bytes:
    show = _widescreen()
    show.core_properties.title = deck[0].title.text[:255]
    show.core_properties.author = show.core_properties.last_modified_by = ""
    show.core_properties.comments = ""
    for number, slide in enumerate(deck, 1):
        _Page(show, slide, number, language).fill()
    show.save(out := io.BytesIO())
    return out.getvalue()


def _emu(pixels: float) -> Emu:
    return Emu(round(pixels * 9525))


def _frame(box: Box) -> tuple[Emu, ...]:
    return tuple(map(_emu, (box.left, box.top, box.right - box.left, box.bottom - box.top)))


def _colour(code: str) -> RGBColor:
    return RGBColor.from_string(code.lstrip("#"))


def _xml(markup: str) -> Any:
    return parse_xml(re.sub(r"^<[\w:]+", lambda tag: f"{tag[0]} {nsdecls('a')}", markup))


def _widescreen() -> Any:
    """Stretch the library's 4:3 template, and give its theme the fonts, for slides added later."""
    show: Any = pptx.Presentation()
    stretch = _emu(WIDTH) / show.slide_width
    show.slide_width, show.slide_height = _emu(WIDTH), _emu(HEIGHT)
    show.element.sldSz.attrib.pop("type", None)
    for holder in (show.slide_master, *show.slide_layouts):
        for element in holder.element.xpath(".//a:xfrm/a:off | .//a:xfrm/a:ext"):
            name = "x" if element.get("x") else "cx"
            element.set(name, str(round(int(element.get(name)) * stretch)))
    [style] = show.slide_master.element.xpath(".//p:titleStyle/a:lvl1pPr")
    style.set("algn", "l")
    style.find(qn("a:defRPr")).attrib.update({"sz": "2700", "b": "1"})
    for holder, box in ((show.slide_master, TITLE), (show.slide_layouts[_COVER_LAYOUT], COVER)):
        title = holder.placeholders[0]
        title.left, title.top, title.width, title.height = _frame(box)
    theme = show.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    fonts = theme.blob.decode().replace('latin typeface="Calibri"', f'latin typeface="{LATIN}"')
    theme._blob = re.sub(
        r'(<a:ea|script="Hans") typeface="[^"]*"', rf'\1 typeface="{CHINESE}"', fonts
    ).encode()
    return show


class _Page:
    def __init__(self, show: Any, slide: Slide, number: int, language: Language) -> None:
        layout = show.slide_layouts[_TITLE_ONLY if number > 1 else _COVER_LAYOUT]
        self._page, self._slide, self._number = show.slides.add_slide(layout), slide, number
        self._shapes = self._page.shapes
        self._language: Language = language

    def fill(self) -> None:
        slide, title = self._slide, self._shapes.title
        for unused in list(self._page.placeholders)[1:]:
            unused.element.getparent().remove(unused.element)
        self._write(title.text_frame, [slide.title], slide.title_size, bold=True)
        title.text_frame.vertical_anchor = (
            MSO_ANCHOR.MIDDLE if self._number > 1 else MSO_ANCHOR.BOTTOM
        )
        for box, item in slide.items:
            match item:
                case Words():
                    self._words(box, item)
                case Cells():
                    self._table(box, item)
                case Drawn():
                    self._charts(box, item)
                case Picture():
                    picture = self._shapes.add_picture(io.BytesIO(item.data), *_frame(box))
                    picture.element.xpath(".//p:cNvPr")[0].set("descr", item.description)
        if slide.foot:
            self._words(FOOT, Words([plain(slide.foot, "note")], 14))
        if self._number > 1:
            self._slide_number()
        if slide.notes:
            self._page.notes_slide.notes_text_frame.text = "\n".join(slide.notes)

    def _slide_number(self) -> None:
        box = FOOT._replace(left=FOOT.right + 8, right=TITLE.right)
        frame = self._words(box, Words([plain(str(self._number), "note")], 14))
        frame.paragraphs[0].alignment = PP_ALIGN.RIGHT
        run = frame.paragraphs[0].runs[0]._r
        run.tag = qn("a:fld")
        run.attrib.update({"id": "{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}", "type": "slidenum"})

    def _words(self, box: Box, words: Words) -> Any:
        shape = self._shapes.add_textbox(*_frame(box))
        if words.on_panel:
            shape.fill.solid()
            shape.fill.fore_color.rgb = _colour(PANEL)
        self._write(shape.text_frame, words.paragraphs, words.size)
        return shape.text_frame

    def _write(
        self, frame: Any, texts: list[Paragraph], size: float, *, bold: bool = False, ink: str = INK
    ) -> None:
        frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
        frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
        for n, text in enumerate(texts):
            paragraph = frame.add_paragraph() if n else frame.paragraphs[0]
            # An exact spacing makes the height the same in every font.
            paragraph.line_spacing = _emu(size * LEADING)
            paragraph.space_before, paragraph.font.size = _emu(size * GAP if n else 0), _emu(size)
            _bullet(paragraph, text)
            quiet = MUTED if text.style in ("note", "quote") else ink
            for span in text.spans:
                for at, line in enumerate(span.text.split("\n")):
                    if at:
                        paragraph.add_line_break()
                    run = paragraph.add_run()
                    run.text, font = line, run.font
                    font.size, font.italic = _emu(size), span.italic
                    font.bold = (bold or span.bold) and not span.cites
                    font.color.rgb = _colour(
                        CAUTION if span.doubted else ACCENT if span.cites else quiet
                    )
                    font.name = MONOSPACED if span.code else None
                    run.hyperlink.address = span.link or None
                    looks = {"lang": "zh-CN" if self._language == "zh" else "en-US"}
                    looks |= {"baseline": "30000"} if span.raised else {}
                    looks |= {"strike": "sngStrike"} if span.struck else {}
                    looks |= {"u": "dotted"} if span.unchecked else {}
                    looks |= {"u": "wavy"} if span.doubted else {}
                    run._r.get_or_add_rPr().attrib.update(looks)

    def _table(self, box: Box, cells: Cells) -> None:
        block = cells.table
        table = self._shapes.add_table(len(block.rows), len(cells.widths), *_frame(box)).table
        table.horz_banding = False
        table._tbl.tblPr.find(qn("a:tableStyleId")).text = _PLAIN_TABLE
        for column, width in zip(table.columns, cells.widths, strict=True):
            column.width = _emu(width)
        for r, (row, texts) in enumerate(zip(table.rows, block.rows, strict=True)):
            row.height = _emu(cells.heights[r])
            for c, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
                fill = block.fills.get((r, c))
                ink = ink_on(fill) if fill else INK
                filled = text if text.text else plain(" ")
                self._write(cell.text_frame, [filled], cells.size, bold=not r, ink=ink)
                if block.numeric[c]:
                    cell.text_frame.paragraphs[0].alignment = PP_ALIGN.RIGHT
                cell.margin_left = cell.margin_right = _emu(PADDING)
                cell.margin_top = cell.margin_bottom = _emu(cells.size * 0.3)
                cell.vertical_anchor = MSO_ANCHOR.MIDDLE
                if fill or not r:
                    cell.fill.solid()
                    cell.fill.fore_color.rgb = _colour(fill or PANEL)
                rule = f'<a:solidFill><a:srgbClr val="{(GRID if r else RULE)[1:]}"/></a:solidFill>'
                cell._tc.get_or_add_tcPr().insert(0, _xml(f'<a:lnB w="9525">{rule}</a:lnB>'))

    def _charts(self, box: Box, drawn: Drawn) -> None:
        if not drawn.plot.spec.panels:
            add_native_chart(self._shapes, _frame(box), drawn.plot, "")
            return
        panels = panels_of(drawn.plot)
        down = 1 if len(panels) <= 3 else 2
        across = math.ceil(len(panels) / down)
        width, height = (box.right - box.left) / across, (box.bottom - box.top) / down
        for n, panel in enumerate(panels):
            left, top = box.left + n % across * width, box.top + n // across * height
            frame = _frame(Box(left, top, left + width, top + height))
            add_native_chart(self._shapes, frame, panel, native_title(panel))


def _bullet(paragraph: Any, text: Paragraph) -> None:
    if text.style not in ("bullet", "number"):
        return
    properties = paragraph._p.get_or_add_pPr()
    properties.attrib.update(
        {"marL": str(_emu(INDENT * (text.level + 1))), "indent": str(-_emu(INDENT))}
    )
    counted = f'<a:buAutoNum type="arabicPeriod" startAt="{min(max(text.number, 1), 32_767)}"/>'
    properties.find(qn("a:defRPr")).addprevious(
        _xml(counted if text.style == "number" else '<a:buChar char="•"/>')
    )
