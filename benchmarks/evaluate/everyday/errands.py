"""Each errand makes its data from the seed, puts up its pages, and says how it is judged."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from random import Random

from ..judging import same_state, shows
from ..task import Outcome, Verdict
from .judges import delivers_table, tells
from .site import Fields, Site, link, page, table

_BRANCHES = ["Ashford", "Brookside", "Castlegate", "Dunmore", "Elmhurst", "Fairview", "Glenwood"]
_GOODS = ["保温杯", "台灯", "雨伞", "电热水壶", "双肩包", "蓝牙音箱", "瑜伽垫", "闹钟"]
_GUESTS = ["Maria Lopez", "Tom Becker", "Priya Nair", "Owen Clarke", "Sofia Rossi"]
_ROOMS = ["Atrium", "Boardroom", "Garden Room", "Loft", "Studio"]
_EXPENSES = [
    "Taxi",
    "Lunch",
    "Hotel",
    "Printing",
    "Train",
    "Postage",
    "Parking",
    "Coffee",
    "Dinner",
]
_BOOKS = ["Salt Road", "Winter Orchard", "Glass Harbour", "Paper Kingdom", "Quiet Engine"]
_STAFF = [
    "王芳",
    "李强",
    "张敏",
    "刘洋",
    "陈静",
    "杨帆",
    "赵磊",
    "黄丽",
    "周涛",
    "吴娟",
    "徐明",
    "孙悦",
]
_TEAMS = ["财务部", "市场部", "研发部", "人事部"]
_CITIES = ["北京", "上海", "广州", "成都", "杭州", "武汉"]


@dataclass(frozen=True)
class Errand:
    judge: Callable[[Outcome], Verdict]
    words: dict[str, str] = field(default_factory=dict)
    """What its wordings mention, apart from the site's `url`."""
    files: dict[str, bytes] = field(default_factory=dict)


def _amounts(rng: Random, count: int) -> list[float]:
    """These all differ, and none is whole, so that no other figure is mistaken for one."""
    return [(100 * whole + rng.randint(11, 99)) / 100 for whole in rng.sample(range(12, 99), count)]


def _csv(*rows: Sequence[object]) -> bytes:
    return "".join(",".join(map(str, row)) + "\n" for row in rows).encode()


def _with_cents(names: Iterable[str], amounts: Iterable[float]) -> list[tuple[str, str]]:
    return [(name, f"{amount:.2f}") for name, amount in zip(names, amounts, strict=True)]


def chart_table(rng: Random, site: Site) -> Errand:
    rows = list(zip(rng.sample(_BRANCHES, 5), rng.sample(range(200, 990), 5), strict=True))
    site.pages["/visitors"] = page(
        "Library visitors last week", table(["Branch", "Visitors"], rows)
    )
    return Errand(lambda outcome: shows(outcome, rows, chart=True))


def find_price(rng: Random, site: Site) -> Errand:
    goods, prices = rng.sample(_GOODS, 6), _amounts(rng, 6)
    site.pages["/shop"] = page(
        "小林百货", table(["商品", "价格（元）"], _with_cents(goods, prices))
    )
    wanted = rng.randrange(1, 6)
    return Errand(lambda outcome: tells(outcome, prices[wanted], prices), {"item": goods[wanted]})


def fill_form(rng: Random, site: Site) -> Errand:
    rooms = rng.sample(_ROOMS, 4)
    wanted = {"name": rng.choice(_GUESTS), "room": rng.choice(rooms[1:])}
    site.pages["/book"] = page(
        "Book a meeting room",
        '<form method="post" action="/booked">',
        '<p><label>Your name <input name="name"></label></p>',
        '<p><label>Room <select name="room">',
        *(f"<option>{room}</option>" for room in rooms),
        "</select></label></p><button>Book</button></form>",
    )
    site.pages["/booked"] = lambda form: page(
        "Booking received", table(["Name", "Room"], [[form.get("name", ""), form.get("room", "")]])
    )
    return Errand(lambda _: same_state(site.posted, [wanted]), wanted)


def sum_file(rng: Random, site: Site) -> Errand:
    amounts = _amounts(rng, 8)
    content = _csv(["Item", "Amount"], *_with_cents(rng.sample(_EXPENSES, 8), amounts))
    total = round(sum(amounts), 2)
    return Errand(lambda outcome: tells(outcome, total), files={"expenses.csv": content})


def search_detail(rng: Random, site: Site) -> Errand:
    """The catalogue lists nothing until it is searched, and only a book's page has its length."""
    lengths = dict(zip(_BOOKS, rng.sample(range(210, 400), len(_BOOKS)), strict=True))
    paths = {title: f"/book/{title.lower().replace(' ', '-')}" for title in _BOOKS}
    form = (
        '<form action="/search"><label>Title <input name="q"></label> '
        "<button>Search</button></form>"
    )

    def results(query: Fields) -> str:
        words = query.get("q", "").lower().replace('"', " ").split()
        found = [link(paths[t], t) for t in _BOOKS if any(word in t.lower() for word in words)]
        return page("Search results", form, *found or ["<p>No book was found.</p>"])

    site.pages |= {"/catalogue": page("Library catalogue", form), "/search": results}
    for title, length in lengths.items():
        facts = f"<p>Format: paperback</p><p>Pages: {length}</p><p>Language: English</p>"
        site.pages[paths[title]] = page(title, facts, link("/catalogue", "Back to the catalogue"))
    title = rng.choice(_BOOKS)
    return Errand(
        lambda outcome: tells(outcome, lengths[title], lengths.values()), {"title": title}
    )


def two_page_table(rng: Random, site: Site) -> Errand:
    people = zip(rng.sample(_STAFF, 9), rng.sample(range(6001, 6999), 9), strict=True)
    rows = [(name, rng.choice(_TEAMS), extension) for name, extension in people]
    header = ["姓名", "部门", "分机"]
    first = page("员工通讯录", table(header, rows[:5]), link("/staff?page=2", "下一页"))
    second = page("员工通讯录", table(header, rows[5:]), link("/staff?page=1", "上一页"))
    site.pages["/staff"] = lambda query: second if query.get("page") == "2" else first
    return Errand(lambda outcome: delivers_table(outcome, rows))


def chart_file(rng: Random, site: Site) -> Errand:
    rows = [(city, rng.randrange(100, 900)) for city in rng.sample(_CITIES, 4) * 3]
    rng.shuffle(rows)
    totals: Counter[str] = Counter()
    for city, amount in rows:
        totals[city] += amount
    files = {"销售.csv": _csv(["城市", "销售额"], *rows)}
    return Errand(lambda outcome: shows(outcome, list(totals.items()), chart=True), files=files)


def follow_link(rng: Random, site: Site) -> Errand:
    """The fee is on one of the pages that the home page links to."""
    collection, express = _amounts(rng, 2)
    texts = {
        "About": "We have made wooden furniture for three generations.",
        "Delivery": f"Express delivery costs ${express:.2f}.",
        "Returns": f"We collect returned furniture for ${collection:.2f}.",
    }
    for title, text in texts.items():
        site.pages[f"/{title.lower()}"] = page(title, f"<p>{text}</p>", link("/home", "Home"))
    links = [link(f"/{title.lower()}", title) for title in rng.sample(list(texts), len(texts))]
    site.pages["/home"] = page("Oak & Pine", "<p>Tables, chairs and shelves.</p>", *links)
    return Errand(lambda outcome: tells(outcome, express, [collection]))


ERRANDS = [
    chart_table,
    find_price,
    fill_form,
    sum_file,
    search_detail,
    two_page_table,
    chart_file,
    follow_link,
]
