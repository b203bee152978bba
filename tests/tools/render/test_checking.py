import pytest
from bs4 import BeautifulSoup

from handiwork.tools.render.chart import render_chart
from handiwork.tools.render.document import render_document
from handiwork.tools.render.table import render_table
from support.render import brief_for, no_printer, text_of, weather


@pytest.mark.parametrize(
    ("render", "spec"),
    [(render_table, {}), (render_chart, {"kind": "line", "x": "Day", "y": ["High"]})],
)
@pytest.mark.parametrize(("peak", "doubted"), [(31, False), (41, True)])
async def test_a_figure_in_a_title_is_checked(scope, decider, render, spec, peak, doubted):
    title = f"4 days that peaked at {peak}°C"
    decider.script = lambda _: {"dataset": "d1", "title": title, **spec}
    result = await render(scope, await brief_for(scope, weather()), no_printer)
    heading = BeautifulSoup(await text_of(scope, result.files[0]), "html.parser").h1.get_text()
    assert heading.startswith(title) and ("⚠" in heading) == doubted
    assert len(result.warnings) == doubted
    assert (await scope.workspace.file(result.files[0])).name == f"{title}.html"


async def test_a_documents_figures_have_states_and_a_contradiction_goes_back_once(scope, decider):
    await scope.workspace.snapshot("page", "https://news.example/a", "News", "It sold 1,340 hats.")
    markdown = (
        "The span was {{max(d1.High) - min(d1.High)}}, with {{'sold [1,340] hats'}} hats. "
        "Fri's high was 31°C. Fri's high was 13°C. Bring 3 hats."
    )
    spec = {"title": "Week", "markdown": markdown, "formats": ["markdown"]}
    decider.script = lambda _: spec
    result = await render_document(scope, await brief_for(scope, weather()), no_printer)
    assert len(decider.questions) == 2
    assert "the sources give 31°C" in decider.questions[1].messages[-1].text
    html, edition = [await text_of(scope, file) for file in result.files]
    figures = BeautifulSoup(html, "html.parser").select("article [data-state]")
    states = [(each["data-state"], each.has_attr("data-cell")) for each in figures]
    assert states == [*[("confirmed", True)] * 3, ("flagged", False), ("unchecked", False)]
    assert "13°C (⚠ the sources give 31°C)" in edition and "https://news.example/a" in edition
    assert "3 confirmed, 1 flagged (13°C), 1 not checked (3)" in edition
