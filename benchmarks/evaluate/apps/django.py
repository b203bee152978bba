"""The Django admin of a shop, with two pages of products."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import installed
from ..servers import call, free_port, process, scratch
from . import data

VIEWER = "auditor"
"""An account that may look at the products and the suppliers, and nothing else."""
GROUPS = ["Buyers", "Support", "Warehouse"]

_SUPPLIER = ", ".join(data.Supplier._fields)
_USERS = """select username, email, is_staff, is_superuser, is_active, (
    select group_concat(name) from auth_user_groups join auth_group g on g.id = group_id
    where user_id = u.id) as groups from auth_user u"""


@dataclass(frozen=True)
class Admin:
    url: str
    database: Path

    def state(self) -> dict[str, Any]:
        products = data.select(self.database, "select sku, name, price, stock from shop_product")
        return {
            "products": {row.pop("sku"): row for row in products},
            "users": {row.pop("username"): row for row in data.select(self.database, _USERS)},
        }

    def suppliers(self) -> dict[str, Any]:
        rows = data.select(self.database, f"select {_SUPPLIER} from shop_supplier")
        return {row["code"]: row for row in rows}

    def add_suppliers(self, suppliers: Sequence[data.Supplier]) -> None:
        sql = f"insert into shop_supplier ({_SUPPLIER}) values (?, ?, ?, ?, ?, ?, ?)"
        with closing(sqlite3.connect(self.database, timeout=30)) as connection, connection:
            connection.executemany(sql, [[*each.stored().values()] for each in suppliers])

    def signed_in(self) -> list[str]:
        sql = "select username from auth_user where last_login is not null"
        return [row["username"] for row in data.select(self.database, sql)]


@contextmanager
def start(seed: int, language: str) -> Iterator[Admin]:
    manage = [installed.python_with("django"), "-m", "django"]
    with scratch() as folder:
        env = {
            **os.environ,
            "PYTHONPATH": str(Path(__file__).with_name("inside")),
            "DJANGO_SETTINGS_MODULE": "shop.settings",
            "SHOP_LANGUAGE": language,
        }
        content = {
            "owner": data.USER,
            "viewer": VIEWER,
            "password": data.PASSWORD,
            "groups": GROUPS,
            "products": [product._asdict() for product in data.products(seed)],
        }
        call([manage[0], "-m", "shop.fill"], input=json.dumps(content), env=env, cwd=folder)
        address = f"127.0.0.1:{free_port()}"
        url = f"http://{address}/admin/"
        server = [*manage, "runserver", "--noreload", "--insecure", address]
        with process(server, url, folder / "log", env=env, cwd=folder):
            yield Admin(url, folder / "shop.db")
