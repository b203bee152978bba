"""A column's texts, and what they have in common."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from ....domain.datasets import Column, Value
from ....domain.language import Language
from ....domain.threads import stoppable
from .letters import with_letters_read
from .meanings import meaning_of
from .quantities import Mark, read_quantity
from .text import bare, is_missing
from .units import is_unit

CODE = re.compile(
    r"\b(phone|tel|mobile|fax|zip|postcode|code|isbn|sku|version|section|chapter)\W*(no|number)?\W*$"
    r"|(电话|手机号|传真|邮编|代码|编码|号码|账号|证号|学号|工号|单号|型号|版本号?|章节)$",
    re.IGNORECASE,
)
WARMTH = re.compile(r"temp|high|low|温|°", re.IGNORECASE)
_MOBILE = re.compile(r"1[3-9]\d{5}(?!0000)\d{4}|\+\d[\d ]{9,}")
_NAMES = re.compile(r"name|model|title|label|item|名称|姓名|标题|机型|商品$", re.IGNORECASE)
# By header, what may stand round a number without changing it: "#3", "第3名", "剧集 123456".
_DECORATED = [
    (
        re.compile(r"rank|position|^(no\.?|#)$|排名|排行|名次|序号", re.IGNORECASE),
        re.compile(r"^(#|第|no\. ?|top ?)|(\.|名|st|nd|rd|th)$", re.IGNORECASE),
    ),
    (
        re.compile(r"热度|销量|[气高低]温|温度"),
        re.compile(r"^(?!.{0,3}[零降跌减负不于])([\u3400-\u9fff]{1,4}(: ?| )|已售|热度)"),
    ),
]
_FAILED = re.compile(r"#[A-Z/0]+[!?]|[-+]?(?i:inf|infinity)")
_LABEL = re.compile(
    r"[月日号期季班路楼届]|(st|nd|rd|th|am|pm)$|[A-Za-z]{1,2}\d?$|\W", re.IGNORECASE
)


class Typed(NamedTuple):
    column: Column
    values: list[Value]
    """One for each row."""


def add_note(column: Column, note: str) -> None:
    column.note = f"{column.note}; {note}" if column.note else note


class Ambiguous(Exception):
    """The column stays text. The message is its note."""


@dataclass(frozen=True)
class Locale:
    today: date
    language: Language
    marks: Collection[Mark]
    """The decimal separators that the rest of the table uses."""


class Cells:
    """A column's texts, each read once."""

    def __init__(self, header: str, texts: Sequence[str]) -> None:
        self.header = header
        self.size = len(texts)
        bared = {text: bare(text) for text in stoppable(set(texts))}
        filled = {text: short for text, short in bared.items() if not is_missing(short)}
        self.texts = {row: filled[text] for row, text in enumerate(texts) if text in filled}
        trim = next((extra for name, extra in _DECORATED if name.search(header)), None)
        found = {
            text: read_quantity(trim.sub("", text) if trim else text)
            for text in stoppable(filled.values())
        }
        read, self.doubtful = with_letters_read(
            header, {row: q for row, text in self.texts.items() if (q := found[text])}
        )
        # "35人想要" has a unit if most of its column shares it; "3 Idiots" has none.
        words = Counter(q.unit for q in read.values() if q.unit)
        known = {
            word
            for word, count in words.items()
            if is_unit(word) or (count > max(1, len(read) / 2) and not _LABEL.match(word))
        }
        self.quantities = {row: q for row, q in read.items() if not q.unit or q.unit in known}
        self.numeric = self.mostly(self.quantities) and not self._are_codes()

    def typed(self, column: Column, values: Mapping[int, Value]) -> Typed:
        return Typed(column, list(map(values.get, range(self.size))))

    def mostly(self, read: Collection[int]) -> bool:
        """Whether the rows that could not be read are few enough to leave empty."""
        strays = [text for text in self.strays(read) if not _FAILED.fullmatch(text)]
        if not strays or len(read) < 4 or _NAMES.search(self.header):
            return bool(read) and not strays
        with_digits = sum(any(map(str.isdigit, text)) for text in strays)
        return len(strays) <= len(self.texts) / 5 and with_digits <= len(self.texts) / 20

    def strays(self, read: Collection[int]) -> list[str]:
        return [text for row, text in self.texts.items() if row not in read]

    def marks(self) -> set[Mark]:
        """The decimal separators that this column proves."""
        found = self.quantities.values() if self.numeric else ()
        return {mark for q in found if len(q.readings) == 1 for mark in q.readings}

    def _are_codes(self) -> bool:
        found = self.quantities.values()
        return (
            any(q.is_identifier for q in found)
            or bool(CODE.search(self.header.replace("_", " ")))
            or all(_MOBILE.fullmatch(text) for text in self.texts.values())
            or all(re.fullmatch(r"\(\d\d?\)", text) for text in self.texts.values())
            # 4K and 8K, or seats 12B and 14B
            or any(
                all(q.scale == letter and q.digits.isdigit() and not q.unit for q in found)
                for letter in ("" if meaning_of(self.header) == "amount" else "KMBTw")
            )
        )
