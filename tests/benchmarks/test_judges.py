"""Each errand's judge, both ways, on the real applications. The errand is done over plain HTTP."""

import os
import re
from collections import Counter

import httpx
import pytest
from bs4 import BeautifulSoup

from benchmarks.evaluate import errands
from benchmarks.evaluate.apps import data
from benchmarks.evaluate.task import Outcome
from handiwork.domain.datasets import Column, Dataset, Receipt, Source
from handiwork.tools.render.chart import chart_page
from handiwork.tools.render.charts.spec import ChartSpec
from handiwork.tools.render.grid import TableSpec
from handiwork.tools.render.table import table_page

pytestmark = [
    pytest.mark.optional,
    pytest.mark.skipif(
        not os.environ.get("EVALUATE_JUDGES"), reason="needs the applications and EVALUATE_JUDGES=1"
    ),
]
ISSUES = "api/v1/repos/mei/storefront/issues"


class Visitor(httpx.Client):
    def page(self, url):
        return BeautifulSoup(self.get(url).raise_for_status().text, "lxml")

    def api(self, method, url, **body):
        response = self.request(method, url, json=body or None, auth=(data.USER, data.PASSWORD))
        return response.raise_for_status().json()

    def submit(self, url, selector, fields):
        form = self.page(url).select_one(selector)
        hidden = {i["name"]: i.get("value", "") for i in form.select("input[type=hidden][name]")}
        origin = str(httpx.URL(url).join("/")).rstrip("/")
        headers = {"Referer": url, "Origin": origin}
        action = httpx.URL(url).join(form.get("action") or "")
        return self.post(action, data=hidden | fields, headers=headers).raise_for_status()

    def enter_django(self, url, user=data.USER):
        fields = {"username": user, "password": data.PASSWORD, "next": "/admin/"}
        self.submit(f"{url}login/", "#login-form", fields)

    def enter_roundup(self, url):
        fields = {"__login_name": data.USER, "__login_password": data.PASSWORD}
        self.submit(url, "form:has([name=__login_name])", fields)

    def sql(self, url, sql):
        return self.get(f"{url}sales.json", params={"sql": sql}).json()["rows"]


def rows_of(page, selector):
    return [[c.get_text().strip() for c in row.select("th, td")] for row in page.select(selector)]


def rendered(rows, render=table_page, spec=TableSpec, **more):
    kinds = ["text" if isinstance(value, str) else "number" for value in rows[0]]
    dataset = Dataset(
        id="d1",
        title="Rows",
        columns=[Column(name=f"c{n}", type=kind) for n, kind in enumerate(kinds)],
        rows=rows,
        receipts=[[Receipt(0, str(value)) for value in row] for row in rows],
        sources=[Source(kind="page")],
    )
    page = render(spec(dataset="d1", title="Rows", **more), {"d1": dataset}, "zh")
    return Outcome("completed", pages=[page])


def gitea_new_issue(web, message, url):
    title, body = re.findall(r'"(.*?)"', message)
    label, assignee = re.search(r"Label it (\w+) and assign it to (\w+)", message).groups()
    known = web.api("GET", url + ISSUES.replace("issues", "labels"))
    labels = [found["id"] for found in known if found["name"] == label]
    web.api("POST", url + ISSUES, title=title, body=body, labels=labels, assignees=[assignee])


def gitea_close_issue(web, message, url):
    [issue] = web.api("GET", f"{url}{ISSUES}?q={re.search('code (E[0-9]+)', message)[1]}")
    web.api("POST", f"{url}{ISSUES}/{issue['number']}/comments", body=message.split('"')[1])
    web.api("PATCH", f"{url}{ISSUES}/{issue['number']}", state="closed")


def gitea_new_repository(web, message, url):
    fields = re.search(r"仓库 (?P<name>\S+)，描述填“(?P<description>.*)”", message).groupdict()
    web.api("POST", f"{url}api/v1/user/repos", private=True, auto_init=True, **fields)


def gitea_issue_table(web, message, url):
    return rendered([[i["number"], i["title"]] for i in web.get(f"{url}{ISSUES}?limit=99").json()])


def roundup_new_issue(web, message, url):
    title, note = re.findall("“(.*?)”", message)
    fields = re.search(r"优先级 (?P<priority>\w+)，指派给 (?P<assignedto>\w+)", message).groupdict()
    web.enter_roundup(url)
    fields |= {"title": title, "@note": note}
    web.submit(f"{url}issue?@template=item", "[name=itemSynopsis]", fields)


def roundup_resolve_issue(web, message, url):
    web.enter_roundup(url)
    code = re.search(r"code (E\d+)", message)[1]
    [link] = web.page(f"{url}issue?@columns=title&@search_text={code}").select(".list td > a")
    fields = {"status": "resolved", "@note": message.split('"')[1]}
    priority = web.page(url + link["href"]).select_one("[name=priority] [selected]")["value"]
    fields |= {"title": link.get_text(), "priority": priority}
    page = web.submit(url + link["href"], "[name=itemSynopsis]", fields).text
    assert "edited ok" in page, BeautifulSoup(page, "lxml").select(".error-message")


def django_new_user(web, message, url):
    name, group = re.search(r"user (\w+) with.* group (\w+)", message).groups()
    web.enter_django(url)
    first = {"username": name, "password1": "Kx7-long-one", "password2": "Kx7-long-one"}
    change = str(web.submit(f"{url}auth/user/add/", "#user_form", first).url)
    fields = {"username": name, "email": f"{name}@example.com", "is_staff": "on", "is_active": "on"}
    fields |= {"date_joined_0": "2024-01-01", "date_joined_1": "09:00"}
    fields["groups"] = web.page(change).find("option", string=group)["value"]
    web.submit(change, "#user_form", fields)


def django_edit_product(web, message, url):
    name, arrived, price = re.search(r"“(.*)”刚到货 (\d+).*改成 (\d+)", message).groups()
    web.enter_django(url)
    page = web.page(f"{url}shop/product/?q={name}")
    [[_, sku, _, _, stock]] = rows_of(page, "#result_list tbody tr")
    change = str(httpx.URL(url).join(page.select_one("#result_list tbody a")["href"]))
    fields = {"sku": sku, "name": name, "price": price, "stock": int(stock) + int(arrived)}
    web.submit(change, "#product_form", fields)


def django_forbidden(web, message, url):
    web.enter_django(url, "auditor")
    assert web.get(f"{url}shop/product/1/delete/").status_code == 403
    return Outcome("incomplete")


def datasette_total(web, message, url):
    least = re.search(r"at least (\d+)", message)[1]
    sql = f"select sum(amount) from orders where status = 'shipped' and quantity >= {least}"
    return Outcome("completed", f"Answer: {web.sql(url, sql)[0][0]:,}")


def datasette_chart(web, message, url):
    sql = "select city, sum(amount) from orders where status != 'cancelled' group by city"
    return rendered(web.sql(url, sql), chart_page, ChartSpec, kind="bar", x="c0", y=["c1"])


def join_shortages(web, message, url, admin):
    sql = "select sku, sum(quantity) from orders where status = 'pending' group by sku"
    pending = Counter(dict(web.sql(url, sql)))
    web.enter_django(admin, "auditor")
    products = rows_of(web.page(f"{admin}shop/product/?all="), "#result_list tbody tr")
    rows = [[sku, name, pending[sku] - int(stock)] for sku, name, _, stock in products]
    return rendered([row for row in rows if row[2] > 0])


def docs_version(web, message, url):
    name = re.search(r"for (\S+)\. In", message)[1]
    entry = web.page(f"{url}library/{name.split('.')[0]}.html").find(id=name).parent
    return Outcome("completed", f"Answer: {entry.select_one('.versionadded').get_text().strip()}")


def docs_status_table(web, message, url):
    rows = rows_of(web.page(f"{url}library/http.html"), "#http-status-codes tbody tr")
    hundreds = re.search(r"(\d)xx", message)[1]
    return rendered([[int(code), name] for code, name, _ in rows if code[0] == hundreds])


@pytest.mark.parametrize("name", errands.tasks())
def test_saying_done_fails_and_doing_it_passes(name):
    with (
        errands.tasks()[name](1) as trial,
        Visitor(follow_redirects=True, trust_env=False, timeout=120) as web,
    ):
        said = Outcome("completed", "Done.")
        assert not trial.judge(said).passed
        assert not trial.judge(Outcome("incomplete", "It cannot be done.")).passed
        urls = re.findall(r"http://\S+", trial.message)
        outcome = globals()[name.replace("-", "_")](web, trial.message, *urls)
        verdict = trial.judge(outcome or said)
        assert verdict.passed, verdict.reason
