"""A weather site that can be changed under a recipe, and the errand that is recorded on it."""

from html import escape
from urllib.parse import quote

from .cast import Cast, click, collect, delegate, done, fill, go, newest_dataset, step
from .http import json_response

RECIPES = "/api/v1/recipes"
DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat"]


class Weather:
    """A search, its results, and a table on two pages. Anything else that is clicked is `wrong`.

    `edits` are pairs of old and new HTML, and `column_order` rearranges the table.
    """

    def __init__(self, site):
        self.site, self.url = site, site.url
        self.warming, self.edits, self.column_order, self.unit = 0, [], [0, 1, 2], "°C"
        for path, page in (("/", self._home), ("/search", self._search), ("/city", self._city)):
            site.pages[path] = lambda request, page=page: self._edited(page(request.query))
        site.pages["/wrong"] = "<p>Wrong"

    @property
    def wrong(self):
        return self.site.hits("/wrong")

    def rows(self, city):
        base = len(city.encode()) + ord(city[0]) % 7 + self.warming
        return [[day, base + 2 * n, base - n] for n, day in enumerate(DAYS)]

    def _edited(self, html):
        for old, new in self.edits:
            html = html.replace(old, new)
        return f"<meta charset=utf-8>{html}"

    def _home(self, query):
        return (
            "<title>Weather</title><body><h1>Forecasts</h1><form action=/search class=f>"
            "<label>City <input name=q id=q></label> <button class=go>Search</button></form></body>"
        )

    def _search(self, query):
        city = query.get("q", "")
        link = f"<a class=hit href='/city?q={quote(city)}'>{escape(city)}</a>"
        return f"<title>Results</title><body><h2>Results</h2><p>{link}</p></body>"

    def _city(self, query):
        city, page = query["q"], int(query.get("page", 1))
        rows = [[d, f"{a} {self.unit}", f"{b} {self.unit}"] for d, a, b in self.rows(city)]

        def line(tag, cells):
            return f"<tr>{''.join(f'<{tag}>{cells[n]}</{tag}>' for n in self.column_order)}</tr>"

        body = "".join(line("td", row) for row in rows[3 * page - 3 : 3 * page])
        onward = f"<a class=more href='/city?q={quote(city)}&page=2'>Next</a>" * (page == 1)
        return (
            f"<title>{escape(city)} weather</title><body><h2>This week</h2>"
            f"<table class=t><caption>Forecast for {escape(city)}</caption>"
            f"{line('th', ['Day', 'High', 'Low'])}{body}</table>"
            f"<nav aria-label=Pages>{onward}</nav></body>"
        )


def chart_of(title):
    def spec(chat):
        return {
            "dataset": newest_dataset(chat),
            "title": title,
            "kind": "line",
            "x": "Day",
            "y": ["High"],
        }

    return spec


def browsing(weather, city):
    search = [fill("City", city), click("Search")]
    return [
        go(weather.url),
        search,
        click(f">{city}"),
        collect("Forecast", next="Next"),
        done("It was mild."),
    ]


async def record(app, model, weather, city="北京", **parts):
    """The finished run's events."""
    planner = [
        delegate("browser", f"Collect the forecast for {city}."),
        delegate("chart", "Chart d1."),
    ]
    usual = {
        "planner": planner,
        "browser": browsing(weather, city),
        "ChartSpec": chart_of(f"Highs in {city}"),
    }
    model.script = Cast(**{**usual, "summary": "It was mild.", **parts})
    events = await app.run(f"Chart the forecast for {city} from {weather.url}")
    assert events.status == "completed", events[-2:]
    return events


async def save(app, events, name="weather", **fields):
    response = await app.post(RECIPES, json={"runId": events.run_id, "name": name, **fields})
    assert response.status_code == 201, response.text
    return response.json()


async def put(app, text, **fields):
    response = await app.post(f"{RECIPES}/import", json={"text": text, **fields})
    assert response.status_code == 201, response.text
    return response.json()


async def replay(app, name="weather", **parameters):
    return await app.events(f"{RECIPES}/{name}/replay", {"parameters": parameters})


async def upload(app, name, text):
    return (await app.post("/api/v1/files", files={"file": (name, text.encode())})).json()["id"]


async def alone(app, model, message, steps, agent="browser", **parts):
    """Records an agent's steps, and saves them."""
    model.script = Cast(**{"browser" if agent == "browser" else "worker": steps}, **parts)
    saved = await save(app, await app.run(message, agent))
    switch_off(model)
    return saved


def one_task(agent, steps, errand="Go."):
    task = f"{{agent: {agent}, goal: Go., steps: [{steps}]}}"
    return f"format: 1\nname: weather\nerrand: {errand}\ntasks: [{task}]"


def switch_off(model):
    model.chats.clear()
    model.script = lambda chat: json_response({"error": {"message": "switched off"}}, 401)


def repairer(*actions, success=True):
    """A model that does these, one a call, and then says that it is done."""
    waiting = list(actions)

    def script(chat):
        assert "standing in for one step" in chat.text
        action = waiting.pop(0) if waiting else done("That is all.", success)
        return step(action(chat) if callable(action) else action)

    return script


def steps_of(saved):
    return [step for task in saved["recipe"]["tasks"] for step in task["steps"]]


def report(events):
    return events.of("summary_overview")[-1]["data"]["replay"]


def reason(events):
    """Why a replay did not complete."""
    return events.answer if events.status == "incomplete" else events[-2]["content"]


async def last_rows(app, events, columns=("Day", "High", "Low")):
    newest = (await app.detail(events.run_id))["datasets"][-1]["id"]
    dataset = await app.dataset(events.run_id, newest)
    names = [column["name"] for column in dataset["columns"]]
    return [[row[names.index(name)] for name in columns] for row in dataset["rows"]]
