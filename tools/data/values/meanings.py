"""What a header says that its column measures. A spelling with two readings needs this."""

import re
from typing import Literal

Meaning = Literal["amount", "length", "duration", "mass", "warmth", "specification"]

# The first that matches counts: "Watch time" is a duration, and "Sales volume" an amount.
_WORDS: dict[Meaning, tuple[str, str]] = {
    "length": (
        "height|length|width|depth|distance|elevation|altitude|span|diameter|radius|thickness|jump",
        "[高长宽深厚跨]度|身高|水深|距离|里程|海拔|[直半]径",
    ),
    "duration": ("duration|time|runtime|wait|delay|age|ago|eta", "时[长间]|[用耗]时|片长"),
    "mass": ("weight|mass|payload|tonnage", "[重质]量|[体载净毛]重"),
    "warmth": ("temp|temperature", "[气色]温|温度"),
    "amount": (
        "view|like|follower|subscriber|fan|play|stream|download|install|user|visit|visitor|vote"
        "|quantity|qty|comment|review|star|count|population|passenger|customer|employee|sold|share"
        "|sale|revenue|turnover|profit|income|earning|ebitda|cost|expense|price|salary|salaries|pay"
        "|wage|budget|fee|amount|valuation|cap|worth|gdp|debt|asset|funding|gross|spend|parameter",
        "播放|[阅浏]|点[赞击]|粉丝|评论|下载|用户|人[口数]|[销数]量|热度|收入|营收|利润|[金售总]额"
        "|市值|[价薪]|工资|成本|预算|票房|产值",
    ),
    "specification": (
        "size|memory|storage|capacity|disk|ram|resolution|power|engine|bandwidth|concentration",
        "大小|内存|存储|容量|硬盘|分辨率|功率|排量|带宽|浓度",
    ),
}
_PATTERNS: dict[Meaning, re.Pattern[str]] = {
    meaning: re.compile(rf"(?<![a-z])(?:{english})s?(?![a-z])|{chinese}")
    for meaning, (english, chinese) in _WORDS.items()
}


def meaning_of(header: str) -> Meaning | None:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower()
    return next((meaning for meaning, pattern in _PATTERNS.items() if pattern.search(words)), None)
