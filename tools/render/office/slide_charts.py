"""Putting Excel's chart on a slide. python-pptx by itself draws no bars with lines."""

import io
import zipfile
from typing import Any

from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn

from ..charts.plot import Plot
from ..measure import without_controls
from .book import Book
from .chart_data import write_block
from .native import NativeChart

_LABEL_PARTS = ["LegendKey", "Val", "CatName", "SerName", "Percent", "BubbleSize"]
_LABEL_ENDS = ["separator", "showLeaderLines"]
# XlsxWriter leaves out what Excel 2007 takes to be off, and later programs take to be on.
# Each entry has the parents, the element that they need, and those that it must come before.
_SWITCHED_OFF = [
    ("/c:chartSpace", "roundedCorners", ["style", "chart"]),
    ("//c:title | //c:legend", "overlay", ["spPr", "txPr"]),
    ("//c:barChart | //c:lineChart | //c:areaChart | //c:scatterChart", "varyColors", ["ser"]),
    ("//c:barChart/c:ser", "invertIfNegative", ["dPt", "dLbls", "cat"]),
    ("//c:barChart/c:ser/c:dPt", "invertIfNegative", ["spPr"]),
    ("//c:lineChart/c:ser | //c:scatterChart/c:ser", "smooth", []),
    ("//c:catAx | //c:valAx | //c:dateAx", "delete", ["axPos"]),
    *(
        (
            "//c:dLbls | //c:dLbl[not(c:delete)]",
            f"show{part}",
            [*(f"show{later}" for later in _LABEL_PARTS[n + 1 :]), *_LABEL_ENDS],
        )
        for n, part in enumerate(_LABEL_PARTS)
    ),
]


def add_native_chart(shapes: Any, frame: tuple[int, ...], plot: Plot, title: str) -> None:
    """The chart's values go with it as a workbook, which PowerPoint opens to edit them."""
    book = Book(plot.language, streamed=False)
    sheet = book.add_sheet("Data")
    block, size = write_block(book, sheet, plot, 0), (frame[2] / 9525, frame[3] / 9525)
    native = NativeChart(book, plot, block, size, points=10 if title else 12)
    sheet.insert_chart(0, len(plot.series) + 3, native.build(title))
    workbook = book.finish()
    with zipfile.ZipFile(io.BytesIO(workbook)) as parts:
        made: Any = parse_xml(parts.read("xl/charts/chart1.xml"))
    for parents, name, later in _SWITCHED_OFF:
        for parent in made.xpath(parents):
            _state(parent, name, "0", later)
    for axis in made.xpath("//c:catAx | //c:valAx | //c:dateAx"):
        _state(axis, "minorTickMark", "none", ["tickLblPos", "spPr", "txPr", "crossAx"])
    for code in made.xpath("(//c:cat | //c:xVal)//c:formatCode") if block.dated else []:
        code.text = "yyyy-mm-dd"
    blank = CategoryChartData()
    blank.categories = [""]
    blank.add_series("", [0])
    shape = shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *frame, blank)
    shape.element.xpath(".//p:cNvPr")[0].set("descr", without_controls(plot.spec.title))
    space = shape.chart._chartSpace
    kept = [child for child in made if child.tag != qn("c:printSettings")]
    space[:] = [*kept, space.find(qn("c:externalData"))]
    shape.chart.part.chart_workbook.update_from_xlsx_blob(workbook)


def _state(parent: Any, name: str, value: str, later: list[str]) -> None:
    if parent.find(qn(f"c:{name}")) is None:
        tags = [qn(f"c:{each}") for each in later]
        at = next((n for n, child in enumerate(parent) if child.tag in tags), len(parent))
        parent.insert(at, parent.makeelement(qn(f"c:{name}"), {"val": value}))
