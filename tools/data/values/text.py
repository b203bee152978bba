"""One spelling for the many ways in which a cell's text is written."""

import re
import unicodedata
from collections.abc import Sequence

# Not NFKC, which would turn 10² into 102.
_PLAIN = str.maketrans(
    {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
    | dict.fromkeys("\u2212\u2010\u2011\u2012\u2013\ufe63", "-")
    | dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad", "")
    | {"℃": "°C", "℉": "°F", "º": "°", "￥": "¥", "￡": "£", "〜": "~", "’": "'", "㎡": "m²"}
)
_FOOTNOTE = re.compile(r"(?<=\S) ?(?:\[[^\[\]]{1,12}\]){1,6}$|(?<=\d)[*†‡]{1,3}$")
_BLANK = re.compile(r"[-—―─]{0,4}")
_MISSING = frozenset({
    "n/a", "na", "n.a.", "nan", "null", "none", "nil", "\\n", "?", "/", ".", "..", "...", "…",
    "tbd", "tba", "unknown", "no data", "#n/a", "无", "暂无", "未知", "空", "暂无数据", "不详",
})  # fmt: skip
HAN = re.compile(r"[\u3400-\u9fff]")


def plain(text: str) -> str:
    """Half-width characters, one kind of minus, and single spaces."""
    return " ".join((text if text.isascii() else text.translate(_PLAIN)).split())


def tidy(text: str) -> str:
    """A text value: it looks the same, and now also compares the same as typed text."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ").replace("\x00", "").strip()


def tidy_all(texts: Sequence[str]) -> list[str]:
    """Tidy a whole column. Most columns need no more than their ends stripped."""
    joined = "\n".join(texts)
    clean = "\u00a0" not in joined and "\x00" not in joined
    return list(
        map(str.strip if clean and unicodedata.is_normalized("NFC", joined) else tidy, texts)
    )


def bare(text: str) -> str:
    """Plain, and without a footnote mark at its end."""
    text = plain(text)
    return _FOOTNOTE.sub("", text) if text.endswith(("]", "*", "†", "‡")) else text


def is_blank(text: str) -> bool:
    """Whether plain text is empty in any column."""
    return _BLANK.fullmatch(text) is not None


def is_missing(text: str) -> bool:
    """Whether plain text is empty among numbers or dates. Among text, "NA" is Namibia."""
    return is_blank(text) or text.lower() in _MISSING
