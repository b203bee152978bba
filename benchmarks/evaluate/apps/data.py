"""The made-up business that fills the applications."""

import itertools
import random
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

USER, PASSWORD = "mei", "Plum-tree-2718"
COLLEAGUES = ["arjun", "chen", "olga"]
CITIES = ["北京", "上海", "广州", "成都", "杭州", "西安"]

_PARTS = ["Checkout", "Search", "Invoice export", "Login", "Stock sync", "Dashboard", "Refund form"]
_FAULTS = ["times out", "shows stale data", "drops accents", "crashes on Safari", "ignores filters"]
_WHEN = ["after an upgrade", "under load", "for new accounts"]
_ORIGINS = ["云南", "福建", "安徽", "浙江", "四川", "台湾", "贵州", "湖南", "广西", "江西"]
_TEAS = ["红茶", "绿茶", "白茶", "乌龙茶"]
_PACKS = ["袋装", "罐装", "礼盒"]


class Issue(NamedTuple):
    number: int
    title: str
    code: str
    """Appears in this issue's text, and nowhere else."""
    is_open: bool

    @property
    def body(self) -> str:
        return f"A customer reported this. The log shows the error code {self.code} each time."


class Product(NamedTuple):
    sku: str
    name: str
    price: int
    stock: int


class Order(NamedTuple):
    id: int
    city: str
    sku: str
    quantity: int
    amount: int
    status: str


class Supplier(NamedTuple):
    code: str
    name: str
    city: str
    phone: str
    since: date
    credit_limit: int
    preferred: bool

    def stored(self) -> dict[str, Any]:
        return self._asdict() | {"since": self.since.isoformat()}


def suppliers(seed: int, count: int, *, gaps: bool = False) -> list[Supplier]:
    """With `gaps`, about one in twelve has no phone."""
    rng = random.Random(f"suppliers {seed}")
    return [
        Supplier(
            f"S{code}",
            f"{rng.choice(_ORIGINS)}{rng.choice(_TEAS)}第{number}茶厂",
            rng.choice(CITIES),
            f"0{rng.randrange(10, 99)}-{rng.randrange(10**7, 10**8)}"
            * (not gaps or rng.random() > 0.08),
            date(2015, 1, 1) + timedelta(rng.randrange(4000)),
            rng.randrange(10, 900) * 100,
            rng.random() < 0.3,
        )
        for number, code in enumerate(rng.sample(range(10_000, 100_000), count), 1)
    ]


def issues(seed: int, count: int) -> list[Issue]:
    rng = random.Random(f"issues {seed}")
    possible = list(itertools.product(_PARTS, _FAULTS, _WHEN))
    titles = rng.sample(possible * (count // len(possible) + 1), count)
    codes = rng.sample(range(10_000, 100_000), count)
    closed = rng.sample(range(count), count // 8)
    return [
        Issue(n + 1, " ".join(titles[n]), f"E{codes[n]}", n not in closed) for n in range(count)
    ]


def products(seed: int) -> list[Product]:
    """120, which is two pages of the Django admin."""
    rng = random.Random(f"products {seed}")
    names = ["".join(words) for words in itertools.product(_ORIGINS, _TEAS, _PACKS)]
    codes = rng.sample(range(1000, 10_000), len(names))
    return [
        Product(f"T{code}", name, rng.randrange(20, 400), rng.randrange(2, 60))
        for code, name in zip(codes, names, strict=True)
    ]


def orders(seed: int) -> list[Order]:
    """260, which is three pages of Datasette."""
    rng = random.Random(f"orders {seed}")
    made = []
    for number, product in enumerate(rng.choices(products(seed), k=260), 1001):
        city, quantity = rng.choice(CITIES), rng.randrange(1, 20)
        status = rng.choice(["shipped", "shipped", "pending", "pending", "cancelled"])
        made.append(Order(number, city, product.sku, quantity, quantity * product.price, status))
    return made


def select(database: Path, sql: str) -> list[dict[str, Any]]:
    with closing(sqlite3.connect(database, timeout=30)) as connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(sql)]
