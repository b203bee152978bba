"""Sites with a page or a form for each row, and a model that does whichever row it is given."""

import csv
import io
import re
from collections import Counter
from urllib.parse import parse_qsl

from .cast import Cast, chats_of, click, done, fill, go, index, step
from .http import Response


def key_of(chat):
    return re.findall("«([^$»]+)»", chat.text)[-1]


def is_at(chat, url):
    return f"URL: {url}" in chat.last.splitlines()


def found(**values):
    return {"done": {"success": True, "text": "Read.", "values": values}}


def choose(label, text):
    return lambda chat: {"select_option": {"index": index(chat, label), "text": text}}


def for_each(task, fields=(), agent="browser", dataset="d1", **more):
    job = {"dataset": dataset, "agent": agent, "sub_task": f"Row «${{Key}}»: {task}"}
    return {"for_each": {**job, "fields": [*fields], **more}}


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


class Job:
    """One `for_each` over an uploaded file. `turn(chat, row)` gives the model's actions."""

    def __init__(self, app, model, rows, task, turn, fields=(), agent="browser"):
        self.app, self.model, self.rows, self.turn = app, model, rows, turn
        self.call = for_each(task, fields, agent)
        self.plan(self.call)

    def plan(self, *calls):
        self.model.script = Cast(planner=[*calls], browser=self._act, worker=self._act)

    def _act(self, chat):
        actions = self.turn(chat, next(row for row in self.rows if row["Key"] == key_of(chat)))
        actions = actions if isinstance(actions, list) else [actions]
        return step(*(each(chat) if callable(each) else each for each in actions))

    async def upload(self):
        reply = await self.app.post(
            "/api/v1/files", files={"file": ("rows.csv", as_csv(self.rows))}
        )
        return reply.raise_for_status().json()["id"]

    async def begin(self):
        self.run_id = await self.app.begin(files=[await self.upload()], sessionId="s")

    async def run(self):
        await self.begin()
        self.events = await self.app.follow(self.run_id)
        return self.events.status

    async def again(self, *calls):
        """Start another run in the same conversation."""
        self.plan(*calls)
        self.events = await self.app.run(sessionId="s")
        self.run_id = self.events.run_id
        return self.events.status

    async def questions(self):
        return (await self.app.detail(self.run_id))["questions"]

    async def answer(self, **answer):
        answers = {question["id"]: answer for question in await self.questions()}
        self.events = await self.app.resume(self.run_id, answers=answers)
        return self.events.status

    async def dataset(self):
        newest = (await self.app.detail(self.run_id))["datasets"][-1]
        return await self.app.dataset(self.run_id, newest["id"])

    async def column(self, name):
        dataset = await self.dataset()
        place = [column["name"] for column in dataset["columns"]].index(name)
        return [row[place] for row in dataset["rows"]]

    @property
    def by_model(self):
        """The keys of the rows that the model was asked about, in order."""
        chats = chats_of(self.model, "browser") + chats_of(self.model, "worker")
        return list(dict.fromkeys(map(key_of, chats)))


class Catalogue:
    """A page for each lamp. `page` and `facts` are there to be replaced."""

    def __init__(self, site, count):
        self.site = site
        self.rows = [{"Key": f"Lamp {n}", "Link": f"{site.url}/lamp/{n}"} for n in range(count)]
        for n in range(count):
            site.pages[f"/lamp/{n}"] = lambda _, n=n: self.page(n)

    def facts(self, n):
        return {"Price": f"€{20 + 3 * n}.50", "Shade": f"Silk {'ABCDEFG'[n % 7]}"}

    def page(self, n):
        facts = "".join(f"<dt>{name}<dd>{v}" for name, v in self.facts(n).items() if v)
        other = "<aside><dl><dt>Price<dd>€1.00</dl></aside>"
        return f"<main><h1>Lamp {n}</h1><dl>{facts}</dl></main>{other}"

    def turn(self, chat, row):
        if not is_at(chat, row["Link"]):
            return go(row["Link"])
        if "HTTP 404" in chat.last:
            return done("The page is gone.", False)
        return found(**self.facts(int(row["Key"].split()[1])))

    def job(self, app, model):
        return Job(app, model, self.rows, "read ${Link}", self.turn, ["Price", "Shade"])

    @property
    def prices(self):
        return [float(self.facts(n)["Price"][1:]) for n in range(len(self.rows))]


class Club:
    """A form for new members, and a list of them. It refuses some with status 200."""

    FORM = """<form method=post action=/members><label>Name <input name=name></label>
<label>Phone <input name=phone></label><label>Sport <select name=sport><option>Golf<option>Judo
<option>Polo</select></label><button>Save and publish</button></form>"""

    def __init__(self, site, count):
        self.site, self.posts, self.refused = site, [], set()
        self.on_post = lambda: None
        sports = ["Judo", "Polo", "Golf"]
        self.rows = [
            {"Key": f"Guest {n:03}", "Phone": f"0{7_100_000 + n}", "Sport": sports[n % 3]}
            for n in range(count)
        ]
        site.pages["/join"] = lambda _: self.FORM
        site.pages["/members"] = self._post
        site.pages["/find"] = self._find

    def _post(self, request):
        form = dict(parse_qsl(request.body.decode(), keep_blank_values=True))
        self.posts.append(form)
        self.on_post()
        if form["name"] in self.refused:
            return f"<p>{form['name']} was turned down.</p>{self.FORM}"
        return Response(f"<!doctype html><p>Welcome, {form['name']}. Card {400 + len(self.posts)}.")

    def _find(self, request):
        return f"<p>Matches: {sum(p['name'] == request.query['name'] for p in self.posts)}"

    def entries(self, row):
        return [
            fill("Name", row["Key"]),
            fill("Phone", row["Phone"]),
            choose("Sport", row["Sport"]),
        ]

    def turn(self, chat, row):
        """It looks a row up only when told to, so a row that the product repeats is there twice."""
        if f"Welcome, {row['Key']}." in chat.last or "Matches: 1" in chat.last:
            return done()
        if f"{row['Key']} was turned down" in chat.last:
            return done("The club turned it down.", False)
        doubted = chat.text.rfind("outcome unknown") > chat.text.rfind("/find?")
        if doubted:
            return go(f"{self.site.url}/find?name={row['Key']}")
        if not is_at(chat, f"{self.site.url}/join"):
            return go(f"{self.site.url}/join")
        return [*self.entries(row), click("Save")]

    def job(self, app, model, more=""):
        task = f"at {self.site.url}/join enter ${{Phone}} and ${{Sport}}{more}"
        return Job(app, model, self.rows, task, self.turn)

    def has_each_once(self):
        sent = Counter((post["name"], post["phone"], post["sport"]) for post in self.posts)
        return sent == Counter((row["Key"], row["Phone"], row["Sport"]) for row in self.rows)
