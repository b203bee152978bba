"""Invented datasets, and the charts and documents that an analyst might make of them."""

import json
import math
import random
from datetime import date, timedelta

from handiwork.domain.datasets import Column, Source
from handiwork.tools.render.document import DocumentSpec, publish_spec
from support.render import FETCHED, dataset, no_printer


def _site(title, path):
    location = f"https://data.example/{path}"
    return Source(kind="page", location=location, title=title, fetched_at=FETCHED)


def _days(first, count):
    return [(date.fromisoformat(first) + timedelta(n)).isoformat() for n in range(count)]


async def published(scope, markdown, **spec):
    """Return the files of a document about the library, by suffix."""
    for each in library().values():
        await scope.workspace.add_dataset(each)
    spec = DocumentSpec(**{"title": "Annual sales review", "markdown": markdown} | spec)
    files = [
        await scope.workspace.file(id) for id in (await publish_spec(scope, no_printer, spec)).files
    ]
    return {file.name.partition(".")[2]: await scope.workspace.read(file) for file in files}


def library():
    dice = random.Random(7)
    skies = ["晴", "多云", "雷阵雨", "小雨转多云", "多云", "晴", "晴"]
    week = zip(
        _days("2026-05-27", 7),
        skies,
        [31, 29, 25, 23, 27, 30, 33],
        [18, 19, 17, 15, 16, 18, 21],
        [0, 0, 14.5, 6.2, 0.3, 0, 0],
        strict=True,
    )
    makers = [
        f"{first} {second} Holdings International"
        for first in ("Northern Lakes", "Aurora", "Pacific Rim", "Meridian", "Old Harbour", "Vela")
        for second in ("Semiconductor", "Cold Chain Logistics", "Foods", "Renewable Power", "Rail")
    ]
    price, prices = 3100.0, []
    for day in _days("2024-06-01", 730):
        price += dice.gauss(0.9, 22)
        prices.append([day, round(price, 1), round(price * 0.8 + 300 * math.sin(len(prices) / 90))])
    regions = ["North", "South", "East", "West", "Overseas"]
    months = [f"2026-{month:02}" for month in range(1, 13)]
    sets = [
        dataset(
            [
                Column(name="日期", type="date"),
                "天气",
                ("最高气温", "°C"),
                ("最低气温", "°C"),
                ("降水量", "mm"),
            ],
            [list(row) for row in week],
            title="北京七天天气",
            source=_site("北京天气预报", "beijing"),
        ),
        dataset(
            ["Company", ("Revenue", "$"), ("Growth", "%")],
            [
                [name, round(2_025_480_000 * 0.9**n), round(dice.uniform(-9, 14), 1)]
                for n, name in enumerate(makers)
            ],
            title="Suppliers",
            source=_site("Supplier ranking", "suppliers"),
        ),
        dataset(
            [Column(name="Date", type="date"), "Composite", "Small caps"],
            prices,
            title="Index closes",
            source=_site("Daily closes", "index"),
        ),
        dataset(
            [Column(name="Month", type="date"), "Region", ("Sales", "$")],
            [
                [month, region, round((5 - r + m * (0.25 - r * 0.05) + dice.random()) * 120_000)]
                for m, month in enumerate(months)
                for r, region in enumerate(regions)
            ],
            title="Sales by month",
            source=_site("Sales ledger", "sales"),
        ),
        dataset(
            ["Region", ("Sales", "$"), ("Last year", "$"), ("Margin", "%"), "Orders"],
            [
                ["North", 9_870_000, 8_410_000, 31.5, 48_210],
                ["South", 8_120_000, 7_950_000, 27.0, 40_377],
                ["East", 6_240_000, 6_600_000, 22.4, 29_054],
                ["West", 4_410_000, 3_720_000, 25.8, 21_930],
                ["Overseas", 2_530_000, 1_480_000, 18.1, 8_642],
            ],
            title="Regions",
            source=_site("Annual summary", "regions"),
        ),
        dataset(
            ["行业", ("涨跌幅", "%"), ("成交额", "亿元"), "开户数"],
            [
                ["半导体", 3.2, 1286.4, 32_000],
                ["银行", 0.8, 412.0, 125_400],
                ["白酒", -1.9, 356.7, 8_600],
                ["光伏", -2.6, 598.2, 41_250],
                ["医药", 1.4, 731.9, 66_000],
            ],
            title="行业表现",
            source=_site("行业行情", "sectors"),
        ),
    ]
    return {f"d{n}": each.model_copy(update={"id": f"d{n}"}) for n, each in enumerate(sets, 1)}


def _chart(dataset, title, kind, x, *y, **more):
    return {"dataset": dataset, "title": title, "kind": kind, "x": x, "y": list(y), **more}


CHARTS = {
    "forecast": _chart("d1", "北京未来七天气温", "line", "日期", "最高气温", "最低气温"),
    "rain": _chart("d1", "降水量与气温", "bar", "日期", "降水量", lines=["最高气温"], label="天气"),
    "suppliers": _chart(
        "d2",
        "The 30 largest suppliers",
        "bar",
        "Company",
        "Revenue",
        highlight="Aurora Foods Holdings International",
    ),
    "daily": _chart(
        "d3",
        "Two years of daily closes",
        "line",
        "Date",
        "Composite",
        "Small caps",
        notes=[{"at": "max", "text": "Record close"}],
    ),
    "months": _chart(
        "d4", "Sales by region", "line", "Month", "Sales", series="Region", highlight="South"
    ),
    "stack": _chart("d4", "Sales by month", "stacked", "Month", "Sales", series="Region"),
    "panels": _chart(
        "d4", "Each region's sales", "area", "Month", "Sales", series="Region", panels=True
    ),
    "heat": _chart("d4", "Sales by month and region", "heatmap", "Month", "Sales", series="Region"),
    "years": _chart(
        "d5",
        "Sales against last year",
        "grouped",
        "Region",
        "Last year",
        "Sales",
        target={"value": 7_000_000},
    ),
    "share": _chart("d5", "Share of sales", "pie", "Region", "Sales"),
    "dots": _chart("d5", "Margin by size", "scatter", "Sales", "Margin", label="Region"),
    "spread": _chart("d3", "How the closes are spread", "histogram", "Composite"),
    "sectors": _chart(
        "d6", "行业涨跌幅", "bar", "行业", "涨跌幅", notes=[{"at": "光伏", "text": "连续下跌"}]
    ),
    "measures": _chart("d6", "行业概况", "bar", "行业", "成交额", "开户数", panels=True),
    "growth": _chart(
        "d2",
        "Growth",
        "bar",
        "Company",
        "Growth",
        limit=8,
        target={"value": 5, "label": "Plan"},
        notes=[{"at": "min", "text": "Lost its main customer"}],
    ),
}


def chart(name):
    return f"```chart\n{json.dumps(CHARTS[name], ensure_ascii=False)}\n```"


def table(dataset, title, **more):
    return f"```table\n{json.dumps({'dataset': dataset, 'title': title, **more})}\n```"


HEADLINES = """\
- **{{d5["North"].Sales}}** North, the largest region
- **{{d5["Overseas"].Sales}}** Overseas, the fastest to grow
- **{{d5["North"].Margin}}** Best margin
- **{{d5["North"].Orders}}** Orders in the North"""

DASHBOARD = "\n\n".join(
    [HEADLINES, *map(chart, ["months", "share", "years", "heat"]), table("d5", "By region")]
)

REPORT = "\n\n".join(
    [
        "## Summary",
        'The North sold {{d5["North"].Sales}}, up from {{d5["North"].Last year}}. Only the East '
        "sold *less* than a year before. See [the ledger](https://data.example/sales).",
        HEADLINES,
        "## Sales",
        chart("months"),
        table("d5", "By region"),
        "### What we advise",
        "1. Keep prices in the North.\n2. Review the East:\n   - its range\n   - its **staff**",
        "## Regions",
        chart("years"),
        chart("heat"),
        chart("share"),
        "## Suppliers",
        chart("suppliers"),
        "> Supply was steady all year.",
        "## Markets",
        chart("daily"),
        "1. Hedge half of the exposure.\n2. Look again in spring.",
        '| Region | Margin |\n|---|--:|\n| East | {{d5["East"].Margin}} |\n| West | =1+1 |',
    ]
)

DECK = "\n\n".join(
    [
        "The year by region, and what comes next",
        "## The North leads on every measure",
        HEADLINES,
        "Sales rose in every region but the East.",
        "## Every region ended above its start",
        chart("months"),
        "## Only the East fell short of last year",
        '- The East sold {{d5["East"].Sales}}, against {{d5["East"].Last year}} a year before.\n'
        "- The North and the South passed the target.\n- Overseas is small, and grows fastest.",
        chart("years"),
        "## The North and the South sell most",
        chart("share"),
        "## Margins follow size",
        table("d5", "By region"),
        "## Markets closed at a record",
        chart("daily"),
        "## What we do next",
        "1. Keep prices in the North.\n2. Review the East:\n   - its range\n   - its **staff**\n"
        "3. Open another warehouse overseas.",
    ]
)
