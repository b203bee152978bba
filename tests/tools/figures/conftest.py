import pytest

from support.datasets import stored

REPORT = """[4321]<a>Jobs report, April 4, 2025
Employers added 142,000 jobs in March, short of the 185,000 that economists had forecast.
Manufacturing lost 12,000 jobs. The rate rose to 4.3% from 4.1%, and the yield fell 9 basis points.
About 7.2 million people were unemployed. 全市常住人口为1262.4万人。
In millions of US dollars. More at https://example.com/wiki/Rain_(63)"""


@pytest.fixture
async def sources(scope):
    """A page, and three tables: by city, by year, and with things as its columns."""
    page = await scope.workspace.snapshot(
        "page", "https://example.com/%E9%9B%A8?y=1", "Jobs", REPORT
    )
    cities = [
        ["上海", "53926.71", "5.0%", "28℃", "晴"],
        ["Ningbo", "18147.7", "-1.4%", "31℃", "Rain"],
        ["成都", "23511.3", "5.7%", "22℃", "多云"],
    ]
    await stored(scope, ["City", "GDP（亿元）", "Growth", "High", "Sky"], cities)
    income = [["Revenue", "48,215", "43,870"], ["Other income", "(312)", "148"]]
    await stored(scope, ["Item", "2024", "2023"], income, source=page)
    cards = [
        ["Price", "$599", "$1,599"],
        ["Clock", "2,550 MHz", "2,520 MHz"],
        ["Released", "April 13, 2023", "October 12, 2022"],
    ]
    await stored(scope, ["Spec", "RTX 4070", "RTX 4090"], cards)
