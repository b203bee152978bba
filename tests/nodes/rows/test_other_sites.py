"""Jobs on sites that are neither a plain detail page nor a plain form."""

import json
from urllib.parse import parse_qsl

import pytest

from support.cast import click, done, fill, go
from support.http import Response, json_response
from support.rows import Job, is_at

pytestmark = pytest.mark.thorough

DIALOG = """<button onclick="box.showModal()">New part</button><p id=toast role=status></p>
<table><thead><tr><th>Part<th>Count<tbody id=list></table>
<dialog id=box><label>Part name <input id=part></label><label>Count <input id=count></label>
<p id=fault></p><button onclick="save()">Keep</button></dialog>
<script>
const load = async () => list.innerHTML = (await (await fetch('/parts')).json())
  .slice(-5).map(p => `<tr><td>${p.part}<td>${p.count}`).join('')
async function save() {
  const body = JSON.stringify({part: part.value, count: count.value})
  const reply = await (await fetch('/parts', {method: 'POST', body})).json()
  if (reply.code) return fault.textContent = reply.message
  box.close(); toast.textContent = 'Operation successful'; load()
}
load()
</script>"""


@pytest.fixture
async def app(serve):
    return await serve(approvals="never")


async def test_a_dialog_that_sends_by_script_and_confirms_without_naming_the_row(app, model, site):
    rows, parts, posts = [{"Key": f"Bolt {n:03}", "Count": 40 + n} for n in range(11)], [], []

    def api(request):
        if not request.body:
            return json_response(parts)
        posts.append(part := json.loads(request.body))
        if part["part"] == "Bolt 008":
            return json_response({"code": 17, "message": "That name is taken"})
        parts.append(part)
        return json_response({"code": 0})

    def turn(chat, row):
        if "Operation successful" in chat.last or "is taken" in chat.last:
            return done("Judged.", "is taken" not in chat.last)
        if not is_at(chat, f"{site.url}/stock"):
            return go(f"{site.url}/stock")
        if "Part name" not in chat.last:
            return click("New part")
        return [fill("Part name", row["Key"]), fill(">Count", str(row["Count"])), click("Keep")]

    site.pages.update({"/stock": DIALOG, "/parts": api})
    job = Job(app, model, rows, f"add it at {site.url}/stock with ${{Count}}", turn)
    assert await job.run() == "incomplete"
    assert sorted((p["part"], int(p["count"])) for p in posts) == [(*r.values(),) for r in rows]
    assert await job.column("Status") == ["failed" if n == 8 else "done" for n in range(11)]
    assert len(job.by_model) <= 5


async def test_a_record_is_searched_for_opened_and_changed(app, model, site):
    names = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Larch", "Oak", "Oak bark", "Pine", "Yew"]
    records = {700 + 7 * n: {"name": name, "price": f"{n}9"} for n, name in enumerate(names)}
    rows = [{"Key": name, "Price": 200 + 3 * n} for n, name in enumerate(names)]
    posts = []

    def search(request):
        wanted = request.query.get("q", "?")
        hits = [(n, r) for n, r in records.items() if wanted in r["name"]][::-1]
        links = "".join(f"<li><a href=/wood/{n}>{r['name']}</a> €{r['price']}" for n, r in hits)
        saved = "<p>The record was changed.</p>" * ("saved" in request.query)
        return f"{saved}<form><label>Search <input name=q></label><button>Go</button></form>{links}"

    def record(request, number):
        held = records[number]
        if request.body:
            posts.append(number)
            held.update(parse_qsl(request.body.decode()))
            return Response("", 303, {"Location": "/wood?saved=1"})
        return f"""<h1>Change wood</h1><form method=post><label>Name <input name=name
value="{held["name"]}"></label><label>Price <input name=price value={held["price"]}></label>
<button>Save</button></form>"""

    def turn(chat, row):
        if "was changed" in chat.last:
            return done()
        if "Change wood" in chat.last:
            return [fill(">Price", str(row["Price"])), click("Save")]
        if "/wood?q=" in chat.last:
            return click(f">{row['Key']}")
        if is_at(chat, f"{site.url}/wood"):
            return [fill("Search", row["Key"]), click("Go")]
        return go(f"{site.url}/wood")

    site.pages["/wood"] = search
    site.pages.update({f"/wood/{n}": lambda r, n=n: record(r, n) for n in records})
    job = Job(app, model, rows, f"at {site.url}/wood set its price to ${{Price}}", turn)
    assert await job.run() == "completed"
    assert [(r["name"], int(r["price"])) for r in records.values()] == [
        (*r.values(),) for r in rows
    ]
    assert sorted(posts) == [*records]
    assert len(job.by_model) <= 4
