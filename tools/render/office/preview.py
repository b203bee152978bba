"""A laid-out deck as a page, for a browser to show."""

from ..charts.canvas import Box
from ..charts.colours import ink_on
from ..charts.drawing import drawing
from ..charts.plot import Plot
from ..page import build_page
from ..pictures import data_uri
from ..typeset import Typeset
from . import layout
from .blocks import Picture

_ZOOM = 4 / 3
"""A chart's text is this much larger on a slide than on a page."""


def deck_page(document: Typeset, deck: list[layout.Slide]) -> str:
    return build_page(
        "deck.html",
        document.receipts,
        document.title,
        deck=deck,
        layout=layout,
        ink_on=ink_on,
        drawn=_drawn,
        picture=_picture,
    )


def _drawn(plot: Plot, box: Box) -> str:
    width, height = (box.right - box.left) / _ZOOM, (box.bottom - box.top) / _ZOOM
    return drawing(plot, width, height=max(120, height - 110))


def _picture(picture: Picture) -> str:
    return data_uri(picture.data, "image/png" if picture.data[1:4] == b"PNG" else "image/jpeg")
