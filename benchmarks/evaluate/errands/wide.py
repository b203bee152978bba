"""Errands of 200 rows or more. Each is then saved as a recipe, and replayed on other data."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..apps import data, django, roundup
from ..apps.data import PASSWORD, USER
from ..judging import has_rows, same_state
from ..task import Task, Trial

ROWS = 200
_MORE = 20


def _csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue().encode()


@contextmanager
def django_read_suppliers(seed: int) -> Iterator[Trial]:
    """The list shows only codes and names, on three pages. It has grown by the replay."""
    suppliers = data.suppliers(seed, ROWS + 2 * _MORE)
    with django.start(seed, "en") as site:
        message = (
            f"In the Django admin at {site.url} (sign in as {django.VIEWER} with the password "
            f"{PASSWORD}), get the city, the phone and the credit limit of every supplier."
        )

        def trial(first: int, last: int) -> Trial:
            site.add_suppliers(suppliers[first:last])
            truth = [(s.code, s.city, s.phone, s.credit_limit) for s in suppliers[:last]]
            return Trial(message, lambda outcome: has_rows(outcome, truth), "auto")

        yield trial(0, ROWS + _MORE).then(lambda: trial(ROWS + _MORE, len(suppliers)))


@contextmanager
def django_enter_suppliers(seed: int) -> Iterator[Trial]:
    """The file spells dates and the tick otherwise than the form, and some phones are missing."""
    suppliers = data.suppliers(seed, 2 * ROWS, gaps=True)
    header = ["编号", "名称", "城市", "电话", "签约日期", "信用额度", "首选"]
    with django.start(seed, "zh-hans") as site:
        message = (
            f"登录 Django 后台 {site.url} （用户名 {USER}，密码 {PASSWORD}），"
            "把附件里的每一家供应商都添加到 Suppliers 里。"
        )

        def trial(first: int, last: int) -> Trial:
            rows = [
                (
                    *s[:4],
                    f"{s.since:%Y}年{s.since.month}月{s.since.day}日",
                    s[5],
                    "否是"[s.preferred],
                )
                for s in suppliers[first:last]
            ]
            wanted = {s.code: s.stored() for s in suppliers[:last]}
            files = {"供应商.csv": _csv(header, rows)}
            return Trial(
                message, lambda _: same_state(site.suppliers(), wanted), "auto", files=files
            )

        yield trial(0, ROWS).then(lambda: trial(ROWS, 2 * ROWS))


@contextmanager
def roundup_read_codes(seed: int) -> Iterator[Trial]:
    """The code stands in the middle of a sentence."""
    with roundup.start(seed, 240) as site:
        message = (
            f"The file lists issues of the Roundup tracker at {site.url} . For each, find the "
            "error code that its first message mentions."
        )

        def trial(issues: Sequence[data.Issue]) -> Trial:
            truth = [(issue.number, issue.code) for issue in issues]
            files = {"issues.csv": _csv(["Issue"], [[issue.number] for issue in issues])}
            return Trial(message, lambda outcome: has_rows(outcome, truth), "auto", files=files)

        yield trial(site.issues[:ROWS]).then(lambda: trial(site.issues[-ROWS:]))


def tasks() -> dict[str, Task]:
    errands = [django_read_suppliers, django_enter_suppliers, roundup_read_codes]
    return {errand.__name__.replace("_", "-"): errand for errand in errands}
