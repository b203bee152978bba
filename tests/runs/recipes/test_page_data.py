"""Recipes that read the data behind a page, or a list that has since gained pages."""

from support.cast import Cast, collect, done, go
from support.http import json_response
from support.recipes import last_rows, replay, save, switch_off


async def recorded(app, model, url, label):
    model.script = Cast(browser=[go(url), collect(label), done("Collected.")])
    await save(app, await app.run("Collect the readings.", agent="browser"), "readings")
    switch_off(model)


async def test_a_data_line_replays_without_a_model(app, model, site):
    levels = [{"at": "noon", "level": 3}, {"at": "dusk", "level": 5}]
    site.pages["/gauge"] = lambda _: json_response({"levels": levels})
    site.pages["/"] = "<h1>River</h1><script>fetch('/gauge?t=' + Date.now())</script>"
    await recorded(app, model, site.url, "/gauge")
    levels.append({"at": "dawn", "level": 4})
    events = await replay(app, "readings")
    assert (events.status, model.chats) == ("completed", [])
    assert await last_rows(app, events, ("level",)) == [[3], [5], [4]]


async def test_a_list_that_outgrew_its_page_is_read_whole(app, model, site):
    levels = [1, 2, 3]

    def page(request):
        start = int(request.query.get("from", 0))
        rows = "".join(f"<tr><td>Gauge {n}<td>{n}" for n in levels[start : start + 3])
        more = f"<a href=/?from={start + 3}>Next</a>" * (len(levels) > start + 3)
        return f"<table><caption>River</caption><tr><th>at<th>level{rows}</table>{more}"

    site.pages["/"] = page
    await recorded(app, model, site.url, "River")
    levels += [4, 5]
    events = await replay(app, "readings")
    assert (events.status, model.chats) == ("completed", [])
    assert await last_rows(app, events, ("level",)) == [[n] for n in levels]
