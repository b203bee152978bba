"""How many items a page says that its list has, and on which of its pages it stands."""

import re

from .readings import Remark

_NUMBER = r"(?<![\d.,$¥￥€£#])(\d{1,3}(?:[,.\s]\d{3})+|\d+)(?![.,]?\d|\s?%)\+?"
_NOT_A_YEAR = r"(?!(?:19|20)\d\d\b)"
_ITEMS = r"(?:results|items|entries|records|rows|matches|products|listings|hits)"
_OF = r"(?:\s[a-z]+)?\s?(?:of|out of|/)\s?(?:about |over |more than )?"
_COUNTERS = "[条條个個件项家篇款名位套本部行笔人]"
_TOTALS = [
    rf"\d\s?(?:[-–—~]|\.\.|to|through)\s?[\d,]+{_OF}{_NUMBER}",
    rf"\b(?:showing|displaying|loaded|viewed|viewing)\s[\d,]+{_OF}{_NUMBER}",
    rf"\d{_OF}{_NUMBER}\s(?:[a-z]+\s)?{{items}}\b(?!\sselected)",
    rf"(?:共|总数|找到|搜索到|查询到)[^\d，。]{{0,8}}?{_NUMBER}\s?{_COUNTERS}",
    rf"{_NUMBER}\s?[条條个個](?:相关|搜索)?(?:结果|結果|记录|数据)",
    rf"\bfound\s{_NUMBER}\s[a-z]|{_NUMBER}\s(?:[a-z]+\s){{1,2}}(?:found|in total)\b",
    r"\btotal {items}:?\s?" + _NUMBER,
    rf"(?<!show )(?<!top )(?<!first )(?<!last )(?<!up to ){_NOT_A_YEAR}{_NUMBER}\s(?:[a-z]+\s)?"
    r"{items}\b(?!\s?(?:/|per\b|a page|selected|in (?:\w+ )?(?:cart|basket|bag)))",
    r"\b{items}\s?[(（]" + _NOT_A_YEAR + _NUMBER + "[)）]",
]
# Anywhere else, "Total 95" is more likely the sum of a column.
_PAGER_TOTAL = rf"(?:\btotal|总数|总计)[:：]?\s?{_NUMBER}(?!\s?(?:pages|页))|{_NUMBER}\stotal\b"
_PAGES = re.compile(r"\bpage\s(\d+)\s?(?:of|/)\s?(\d+)|(\d+)\s?页?\s?/\s?共?\s?(\d+)\s?页", re.I)


def announced_total(remarks: list[Remark], title: str) -> int:
    """Return the count in the nearest remark that has one, or 0. A title also names the items."""
    named = [word for word in re.findall(r"[^\W\d_]+", title) if word[-1] == "s" or word[0] > "~"]
    items = f"(?:{'|'.join([_ITEMS, *named[:8]])})"
    patterns = [pattern.replace("{items}", items) for pattern in _TOTALS]
    for remark in remarks:
        for pattern in [*patterns, *[_PAGER_TOTAL] * remark.in_pager]:
            if found := re.search(pattern, remark.text, re.IGNORECASE):
                return int(re.sub(r"\D", "", next(filter(None, found.groups())))[:15])
    return 0


def announced_pages(remarks: list[Remark]) -> tuple[int, int]:
    """Return the two numbers of a remark such as "Page 2 of 5", or zeros."""
    for remark in remarks:
        if found := _PAGES.search(remark.text):
            page, pages = (int(number[:9]) for number in found.groups() if number)
            return page, pages
    return 0, 0
