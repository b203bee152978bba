"""Units: which are known, which convert, and which hold a multiple."""

import re
from decimal import Decimal
from functools import cache

from .text import HAN, plain

SCALE_WORDS = {10**12: "trillion", 10**9: "billion", 10**6: "million", 10**3: "thousand"}
SCALES = {
    "万亿": 10**12, "千亿": 10**11, "百亿": 10**10, "十亿": 10**9, "亿": 10**8, "億": 10**8,
    "千万": 10**7, "百万": 10**6, "万": 10**4, "萬": 10**4, "千": 10**3,
    **{
        spelling: size
        for size, word in SCALE_WORDS.items()
        for spelling in (f"{word}s", word, f"{word.title()}s", word.title())
    },
    "tn": 10**12, "bn": 10**9, "Bn": 10**9, "mn": 10**6, "Mn": 10**6, "mln": 10**6,
    "mil": 10**6,
    "k": 10**3, "K": 10**3, "w": 10**4, "M": 10**6, "B": 10**9, "T": 10**12,
}  # fmt: skip
LETTER_SCALES = {"m": "M", "mm": "M", "MM": "M", "b": "B", "t": "T", "W": "w"}
"""Letters that are multiples beside a currency or under a count, and units elsewhere."""
SCALE = "|".join(
    "千(?![克米瓦卡焦帕])" if word == "千" else f"{word}(?![A-Za-z])" if word.isascii() else word
    for word in SCALES
)
CURRENCY = r"(?:US|HK|NT|JP|CN|[ACSR])?[$¥]|[€£₹₩₽]|USD|EUR|GBP|CNY|RMB|JPY|HKD|CHF|CAD|AUD"

_FAMILIES = [
    {"¥ 元 块 CNY RMB CN¥ 人民币 yuan": "1"},
    {"$ US$ USD 美元 dollars": "1"},
    {"€ EUR 欧元 euros": "1"},
    {"£ GBP 英镑": "1"},
    {"mm 毫米": ".001", "cm 厘米": ".01", "m 米 metres meters": "1", "km 公里 千米": "1000",
     "in": ".0254", "ft": ".3048", "mi miles": "1609.344"},
    {"mg 毫克": ".001", "g 克": "1", "kg 千克 公斤": "1000", "斤": "500", "t 吨": "1e6",
     "lb lbs": "453.59237", "oz": "28.349523125"},
    {"m² m2 平米 平方米": "1", "km² km2 平方公里 平方千米": "1e6", "ha 公顷": "1e4"},
    {"ml mL 毫升": "1", "l L 升": "1000"},
    {"ms 毫秒": ".001", "s sec secs second seconds 秒": "1",
     "min mins minute minutes 分钟": "60",
     "h hr hrs hour hours 小时": "3600", "day days 天": "86400"},
    {"KB": "1", "MB": "1024", "GB": "1048576", "TB": "1073741824"},
    {"KB/s": "1", "MB/s": "1024", "GB/s": "1048576", "TB/s": "1073741824"},
    {"Hz": "1", "kHz": "1e3", "MHz": "1e6", "GHz": "1e9"},
    {"Wh": "1", "kWh 千瓦时": "1e3", "MWh": "1e6", "GWh": "1e9", "TWh": "1e12"},
    {"% percent": "1", "‰": ".1"},
    {"pp 个百分点 百分点": "1", "bp 个基点 基点": ".01"},
    {"km/h": "1", "m/s": "3.6", "mph": "1.609344"},
    {"W": "1", "kW 千瓦": "1e3", "MW": "1e6", "GW": "1e9"},
]  # fmt: skip
_FACTORS = {
    name: (family, Decimal(factor))
    for family, members in enumerate(_FAMILIES)
    for names, factor in members.items()
    for name in names.split()
}
_MONEY = re.compile(rf"{CURRENCY}|元|块|人民币|美元|欧元|英镑|日元|港元|港币")
_OTHERS = re.compile(
    r"(?:°[CF]?|kelvin|hPa|kPa|mAh|V|kcal|px|pcs"
    r"|[度级人次个件条台辆家户岁分票篇份只本张套笔倍年]|人次)"
)
# These currency codes are more often words and names: TOP 10, PHP 8, RON 95.
_LOOKALIKES = "ALL AMD BAM BOB BSD COP CUP CVE GEL MAD MOP PEN PHP RON SAR SOS SSP TOP"
_SCALE_FIRST = re.compile(rf"({SCALE}) ?(.*)", re.DOTALL)
_SCALE_LAST = re.compile(rf"(.+?) ?({SCALE}|{'|'.join(LETTER_SCALES)})")


@cache
def _currency_codes() -> frozenset[str]:
    from babel.core import get_global
    from babel.numbers import get_territory_currencies

    territories = get_global("territory_currencies")
    codes = {code for territory in territories for code in get_territory_currencies(territory)}
    return frozenset(codes.difference(_LOOKALIKES.split()))


def is_currency(text: str) -> bool:
    return bool(_MONEY.fullmatch(text)) or (
        len(text) == 3 and text.isupper() and text in _currency_codes()
    )


def is_unit(text: str) -> bool:
    above, slash, below = text.partition("/")
    if slash and text not in _FACTORS:
        return (not above or is_unit(above)) and below.isalnum() and not below[0].isdigit()
    return text in _FACTORS or _OTHERS.fullmatch(text) is not None or is_currency(text)


def split_unit(unit: str | None) -> tuple[int, str]:
    """Split a column's unit into its multiple and the rest: 亿元, million USD, $M, thousands."""
    text = plain(unit or "")
    if is_unit(text):
        return 1, text
    if match := _SCALE_FIRST.fullmatch(text):
        return SCALES[match[1]], match[2]
    if (match := _SCALE_LAST.fullmatch(text)) and is_currency(match[1]):
        return SCALES[LETTER_SCALES.get(match[2], match[2])], match[1]
    return 1, text


def join_unit(scale: int, unit: str | None) -> str | None:
    """Write a multiple and a unit as `split_unit` reads them. None if the multiple has no word."""
    if scale == 1:
        return unit or None
    chinese = next((word for word, size in SCALES.items() if size == scale), None)
    if scale in SCALE_WORDS and not HAN.match(unit or ""):
        return f"{SCALE_WORDS[scale]} {unit or ''}".strip()
    return chinese and chinese + (unit or "")


def usual_name(unit: str) -> str:
    """Return one name for all spellings of a unit: ¥ for 元 and CNY."""
    if unit not in _FACTORS:
        return unit
    return next(name for name, known in _FACTORS.items() if known == _FACTORS[unit])


def unit_of_size(unit: str, times: Decimal) -> str | None:
    """Return the unit that is so many times this one, if there is one: km for 1000 m."""
    if unit not in _FACTORS:
        return None
    family, size = _FACTORS[unit]
    alike = (name for name, (kind, _) in _FACTORS.items() if kind == family)
    fitting = [name for name in alike if abs(_FACTORS[name][1] / (size * times) - 1) < 1e-3]
    return max(fitting, key=lambda name: name.isascii() == unit.isascii(), default=None)


def convert(value: Decimal, unit: str, target: str) -> Decimal | None:
    """None if the units measure different things."""
    if unit == target:
        return value
    if (unit, target) == ("°F", "°C"):
        return round((value - 32) / Decimal("1.8"), 2)
    if (unit, target) == ("°C", "°F"):
        return value * Decimal("1.8") + 32
    if unit in _FACTORS and target in _FACTORS and _FACTORS[unit][0] == _FACTORS[target][0]:
        return value * _FACTORS[unit][1] / _FACTORS[target][1]
    return None
