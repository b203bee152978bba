import pytest
from bs4 import BeautifulSoup

from handiwork.domain.datasets import Column
from handiwork.domain.errors import ActionError
from handiwork.tools.render import designed
from handiwork.tools.render.designed import follows_theme, run_template
from handiwork.tools.render.document import DocumentSpec, publish_spec, render_document
from support.render import brief_for, dataset, no_printer, text_of, weather


async def design(scope, template, data=None):
    await brief_for(scope, data or weather())
    result = await publish_spec(scope, no_printer, DocumentSpec(title="Cards", template=template))
    return await text_of(scope, result.files[0]), result


async def test_cards_bind_values_with_their_receipts(scope, show):
    html, result = await design(
        scope,
        """<style>body{padding:8px} p, footer{color:rgb(1,2,3)}</style><h1>Week</h1>
        {% for row in d1 | sort(attribute="Low") %}
        <p style="width:{{ row.Low * 10 }}px;order:{{ row.Low }}">{{ row.Day }} {{ row["High"] }}
        {{ row.Low }}° {{ "wet" if row.Rain > 1 else "dry" }}</p>{% endfor %}
        {{ chart(dataset="d1", kind="line", x="Day", y=["Low"]) }}""",
    )
    page = await show(html)
    assert await page.locator(".hw-design > p").all_inner_texts() == [
        "Sat 24°C 15° wet",
        "Thu – 16° wet",
        "Wed 29°C 17° dry",
        "Fri 31°C 19° dry",
    ]
    assert await page.get_attribute(".hw-design > p", "style") == "width:150px;order:15"
    assert await page.get_by_label("Fri, Low: 19°C").count() == 1
    colour = "(node) => getComputedStyle(node).color"
    assert await page.eval_on_selector(".hw-design > p", colour) == "rgb(1, 2, 3)"
    assert await page.eval_on_selector("footer", colour) != "rgb(1, 2, 3)"
    await page.get_by_role("button", name="24°C").click()
    assert "Forecast" in await page.get_by_role("dialog").inner_text()
    assert result.warnings == []


async def test_dates_can_be_shown_as_days_and_keep_their_receipt(scope):
    data = dataset([Column(name="On", type="date")], [["2026-05-27"]])
    html, _ = await design(scope, "{{ d1[0].On | weekday }} {{ d1[0].On | monthday }}", data)
    cells = BeautifulSoup(html, "html.parser").select(".hw-design [data-cell]")
    assert [cell.get_text() for cell in cells] == ["Wed", "May 27"]


async def test_no_script_runs_and_nothing_is_fetched(scope, show):
    html, _ = await design(
        scope,
        """<script>document.title = "ran"</script><link rel=stylesheet href=//far.example/a.css>
        <meta http-equiv=refresh content="0;url=//far.example"><iframe src=//far.example></iframe>
        <style>@import "//far.example/b.css"; p{background:url(//far.example/c.png)}</style>
        <p onclick="alert(1)" style="background:u\\72l(//far.example/d.png)">{{ d1[0].a }}</p>
        <img src="https://far.example/e.png"><a href="{{ d1[0].b }}">x</a>""",
        dataset(["a", "b"], [["</script><b>", "javascript:alert(1)"]]),
    )
    page = await show(html)
    assert await page.title() == "Cards"
    assert await page.inner_text(".hw-design p") == "</script><b>"
    assert await page.locator(".hw-design :is(script, meta, iframe, a, [onclick])").count() == 0


async def test_a_typed_figure_does_not_pass_as_sourced(scope):
    html, result = await design(
        scope,
        """<style>p::after{content:"45°C"}</style><p class="hw-cell" data-cell="0">31°C</p>
        <p>1{{ d1[0].High }}</p><p>4,870 visitors</p><p>Day 1, 09:00</p>""",
    )
    page = BeautifulSoup(html, "html.parser")
    assert [cell.get_text() for cell in page.select(".hw-cell, [data-cell]")] == ["29°C"]
    assert [flag.get_text() for flag in page.select(".hw-flag")] == ["1", "4,870"]
    assert page.select_one("[data-state=unchecked]").get_text() == "31°C"
    assert "45°C" not in html
    assert len(result.warnings) == 1


@pytest.mark.parametrize(
    ("template", "problem"),
    [
        ("{{ d1[0].High.__class__.__mro__ }}", "unsafe"),
        ("{{ d1[0].Heat }}", r'no column .Heat.*\["Day", "High"'),
        ("\n{% for row in d1 %}", "line 2"),
        ("{{ 'x' * 10**9 }}", "too large"),
        ("{% for i in range(99999) %}{{ 'x' * 999 }}{% endfor %}", "too long"),
        ("{% include 'base.html' %}", "no loader"),
    ],
)
def test_a_bad_template_names_its_cause(template, problem):
    with pytest.raises(ActionError, match=problem):
        run_template(template, {"d1": weather()})


def test_an_endless_template_is_stopped(monkeypatch):
    monkeypatch.setattr(designed, "_SECONDS", 1)
    with pytest.raises(ActionError, match="too much time"):
        run_template(
            "{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}", {}
        )


async def test_the_model_gets_to_correct_its_template(scope, decider):
    templates = iter(["{{ d1[0].Heat }}", "{{ d1[0].High }}"])
    decider.script = lambda _: {"title": "T", "template": next(templates), "formats": ["html"]}
    result = await render_document(scope, await brief_for(scope, weather()), no_printer)
    assert "has no column 'Heat'" in decider.questions[1].messages[1].text
    assert ">29°C<" in await text_of(scope, result.files[0])


async def test_styles_reach_neither_the_sources_nor_the_cells(scope, show):
    css = "html footer, span, .hw-frame, ~ footer {display:none}"
    css += "@media screen {b::after{content:'!'}}"
    html, _ = await design(scope, f"<style>{css}</style><span>own</span><b>{{{{ d1[0].Low }}}}</b>")
    page = await show(html)
    assert await page.inner_text(".hw-design") == "17°C"
    assert await page.is_visible(".hw-footer")
    assert await page.eval_on_selector("b", "b => getComputedStyle(b, '::after').content") == '"!"'


def test_conditions_see_a_cell_through_text_filters():
    template = "{% for row in d1 if 'fri' in row.Day | lower %}{{ row.High.value }}{% endfor %}"
    assert run_template(template, {"d1": weather()}) == "31"


def test_a_design_with_light_colours_of_its_own_stays_light():
    assert follows_theme("p{color: var(--ink);background:var(--panel)}")
    assert not follows_theme("p{color: #222}")
