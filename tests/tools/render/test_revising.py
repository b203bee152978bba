import json

import pytest
from bs4 import BeautifulSoup

from handiwork.tools.render.chart import render_chart
from handiwork.tools.render.charts.colours import RED
from handiwork.tools.render.document import render_document
from support.render import brief_for, no_printer, text_of, weather

PIE = {"dataset": "d1", "title": "Lows", "kind": "pie", "x": "Day", "y": ["Low"]}


async def drawn(scope, decider, reply):
    decider.script = lambda _: reply
    result = await render_chart(scope, await brief_for(scope), no_printer)
    page = BeautifulSoup(await text_of(scope, result.files[0]), "html.parser")
    return page.h1.text, {m["aria-label"][:3]: m["fill"] for m in page.select(".mark-arc path")}


async def test_a_follow_up_changes_only_what_it_names(scope, decider):
    await scope.workspace.add_dataset(weather())
    _, before = await drawn(scope, decider, PIE | {"colors": {"Sat": "#000000"}})
    careless = PIE | {"title": "Other", "kind": "bar", "limit": 2}
    reply = careless | {"change": ["colors"], "colors": {"Thu": "red"}}
    assert await drawn(scope, decider, reply) == ("Lows", before | {"Thu": RED})
    first, second = decider.questions
    assert "change" not in first.shape.schema["properties"]
    assert '"kind":"pie"' in second.messages[-1].text

    renamed = await drawn(scope, decider, {"change": ["title"], "title": "Nights"})
    assert renamed == ("Nights", before | {"Thu": RED})


async def test_a_change_of_no_field_is_answered_with_the_fields(scope, decider):
    await scope.workspace.add_dataset(weather())
    await drawn(scope, decider, PIE)
    with pytest.raises(ValueError, match="colors, combine, dataset"):
        await drawn(scope, decider, {"change": ["shade"]})


async def test_an_edit_changes_one_passage_of_the_last_document(scope, decider):
    brief = await brief_for(scope, weather())
    markdown = f"Calm days.\n\n```chart\n{json.dumps(PIE)}\n```"
    edit = {"old": '"kind"', "new": '"colors": {"Thu": "red"}, "kind"'}
    pages = []
    for reply in ({"title": "Week", "markdown": markdown, "formats": ["html"]}, {"edits": [edit]}):
        decider.script = lambda _, reply=reply: reply
        [page] = (await render_document(scope, brief, no_printer)).files
        pages.append(await text_of(scope, page))
    assert pages[0] != pages[1] == pages[0].replace("#dd9200", RED)
