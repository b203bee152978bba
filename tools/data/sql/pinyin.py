"""Pinyin for sorting and grouping."""

from collections.abc import Callable
from functools import cache, lru_cache

from ..values.text import HAN

# Places whose names pypinyin's phrase list lacks or may cut wrongly, matched at a text's start.
_PLACES = {
    "重庆": "chong qing", "厦门": "xia men", "六安": "lu an", "六合": "lu he", "蚌埠": "beng bu",
    "长沙": "chang sha", "长春": "chang chun", "长治": "chang zhi", "长安": "chang an",
    "长宁": "chang ning", "长兴": "chang xing", "长乐": "chang le", "长白": "chang bai",
    "长寿": "chang shou", "长葛": "chang ge", "长垣": "chang yuan", "长汀": "chang ting",
    "长丰": "chang feng", "长清": "chang qing", "长岛": "chang dao", "长阳": "chang yang",
    "乐清": "yue qing", "乐亭": "lao ting", "乐山": "le shan", "朝阳": "chao yang",
    "番禺": "pan yu", "东莞": "dong guan", "东阿": "dong e", "单县": "shan xian",
    "莘县": "shen xian", "涡阳": "guo yang", "铅山": "yan shan", "蔚县": "yu xian",
    "浚县": "xun xian", "泌阳": "bi yang", "牟平": "mu ping", "中牟": "zhong mu",
    "荥阳": "xing yang", "漯河": "luo he", "尉犁": "yu li", "枞阳": "zong yang",
    "筠连": "jun lian", "犍为": "qian wei", "洪洞": "hong tong", "繁峙": "fan shi",
    "西藏": "xi zang", "成都": "cheng du", "昌都": "chang du", "都江堰": "du jiang yan",
    "都匀": "du yun", "佛山": "fo shan", "柏林": "bo lin", "秘鲁": "bi lu",
}  # fmt: skip


@lru_cache(maxsize=65_536)
def pinyin(text: str) -> str:
    """Toneless syllables with spaces between them. Other text is only lower-cased."""
    if not HAN.search(text):
        return text.lower()
    from pypinyin import lazy_pinyin

    place = text[:3] if text[:3] in _PLACES else text[:2] if text[:2] in _PLACES else ""
    rest = text[len(place) :]
    if _phrase_starts().isdisjoint(map(str.__add__, rest, rest[1:])):
        # Outside a phrase each character has one reading, and this is twenty times faster.
        syllables = "".join(map(_syllable, rest))
    else:
        syllables = " ".join(lazy_pinyin(rest))
    return " ".join(f"{_PLACES.get(place, '')} {syllables}".lower().split())


@cache
def _phrase_starts() -> frozenset[str]:
    from pypinyin.phrases_dict import phrases_dict

    return frozenset(phrase[:2] for phrase in phrases_dict)


@lru_cache(maxsize=65_536)
def _syllable(character: str) -> str:
    from pypinyin import lazy_pinyin

    [read] = lazy_pinyin(character)
    return character if read == character else f" {read} "


def initial(text: str) -> str:
    return next((letter.upper()[0] for letter in pinyin(text) if letter.isalnum()), "")


class _SortKeys(dict[str, str]):
    def __missing__(self, text: str) -> str:
        key = self[text] = f"{pinyin(text)}\0{text}"
        return key


def collation() -> Callable[[str, str], int]:
    """Make a comparison that works out each text's pinyin once. 山西 is not equal to 陕西."""
    keys = _SortKeys()
    return lambda left, right: 0 if left == right else -1 if keys[left] < keys[right] else 1
