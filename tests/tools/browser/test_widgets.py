"""Actions on the menus, editors, calendars and lists of real component libraries."""

import re

import pytest

from handiwork.domain.actions import Call, Intent, Target
from handiwork.domain.errors import ActionError
from support.http import Response
from support.libraries import ANTD, ELEMENT, JQUERY, show

CODE = "def area(r):\n    if r:\n        return {'a': (r * r)}\n\n    return 0\nprint(area(2))"
MONACO = ["monaco-editor/min/vs", "monaco-editor/min/vs/loader.js"]
CODEMIRROR = ["codemirror/lib/codemirror.css", "codemirror/lib/codemirror.js"]
CHECK = "<button onclick=tell(editor.getValue())>Check</button>"


def monaco(options):
    return f"""app.style.height = '200px'; require.config({{paths: {{vs: '/lib/{MONACO[0]}'}}}});
      require(['vs/editor/editor.main'], () => window.editor =
        monaco.editor.create(app, {{value: START, language: 'python', {options}}}))"""


@pytest.mark.parametrize(
    ("files", "script"),
    [
        (MONACO, monaco("")),
        pytest.param(MONACO, monaco("editContext: false"), marks=pytest.mark.thorough),
        (CODEMIRROR, "editor = CodeMirror(app, {value: START, lineNumbers: true})"),
    ],
    ids=["Monaco", "Monaco with a text area", "CodeMirror"],
)
async def test_an_editor_is_read_whole_and_written_exactly(browser, decider, files, script):
    start = "const START = 'first:\\n' + times(300, n => '    step ' + n).join('\\n');"
    page = await show(browser, files, start + script, "first:", CHECK)
    assert "first:\n    step 0\n    step 1\n" in page
    decider.script = lambda question: {"relevant": False}
    await browser.do("extract_content", goal="the steps")
    assert "    step 298\n    step 299" in decider.questions[-1].messages[-1].text
    result = await browser.type("Code editor", CODE)
    assert result.text.startswith("The editor holds exactly that text.")
    await browser.click("Check")
    assert browser.told == [CODE]


async def test_an_editor_that_takes_nothing_is_an_error(browser):
    await show(browser, CODEMIRROR, "CodeMirror(app, {value: 'fixed', readOnly: true})", "fixed")
    result = await browser.type("Code editor", CODE)
    assert result.error
    assert "differs from what was typed, first in line 1" in result.text


async def test_a_field_that_has_gone_is_not_said_to_hold_the_text(browser):
    await browser.open("<input aria-label=Code oninput=this.remove()>")
    assert "could not read it back" in (await browser.type("Code", "7")).text


async def test_a_menu_that_scrolls_by_the_wheel_is_searched_in_both_directions(browser):
    script = """mount(h(antd.Select, {'aria-label': 'Dock', style: {width: 200}, onChange: tell,
      placeholder: 'Choose', options: ['New York', ...times(40, n => 'Pier ' + n), 'York']
      .map(value => ({value}))}))"""
    await show(browser, ANTD, script, "Choose")
    for text, label in (("York", "York"), ("pier 3", "Pier 3"), ("New", "New York")):
        result = await browser.do("select_option", index=browser.index("Dock"), text=text)
        assert result.text.startswith(f'It now shows "{label}".')
    assert browser.told == ["York", "Pier 3", "New York"]


@pytest.mark.parametrize("multiple", ["", pytest.param("multiple", marks=pytest.mark.thorough)])
async def test_a_choice_that_is_drawn_beside_its_field_is_read_back(browser, multiple):
    files = [*JQUERY, "select2/dist/css/select2.min.css", "select2/dist/js/select2.min.js"]
    html = f"<select id=s {multiple} style=width:200px><option>Oak<option>Ash<option>Elm</select>"
    script = """Object.assign($, {isArray: Array.isArray, trim: text => `${text ?? ''}`.trim()});
      $(s).select2().on('change', () => tell(s.value))"""
    await show(browser, files, script, "Stores", html)
    index = browser.index("combobox")
    result = await browser.do("select_option", index=index, text="Elm")
    assert "Elm" in result.text.split(".")[0]
    assert browser.told == ["Elm"]


async def test_options_whose_radio_buttons_are_clipped_away_can_be_chosen(browser):
    options = "".join(
        f"""<label style=display:flex><span style=width:0;overflow:hidden>
        <input type=radio name=r onchange="b.innerText = '{name}'; m.hidden = true"></span>{name}
        </label>"""
        for name in ("Oak", "Ash")
    )
    await browser.open(f"<button id=b onclick=m.hidden=false>Wood</button><p id=m hidden>{options}")
    result = await browser.do("select_option", index=browser.index("Wood"), text="Ash")
    assert result.text.startswith('It now shows "Ash".')


CALENDARS = {
    "flatpickr": (
        ["flatpickr/dist/flatpickr.min.css", "flatpickr/dist/flatpickr.min.js"],
        """app.innerHTML = '<input id=i placeholder=Arrival>';
        flatpickr(i, {defaultDate: '2026-03-10', onChange: (_, text) => tell(text)})""",
    ),
    "Element": (
        ELEMENT,
        """new Vue({el: '#app', data: {day: '2026-03-10'}, methods: {tell}, template:
        `<el-date-picker v-model=day :editable=false placeholder=Arrival value-format=yyyy-MM-dd
        @change=tell />`})""",
    ),
    "Ant Design": (
        ANTD,
        """mount(h(antd.DatePicker, {inputReadOnly: true, placeholder: 'Arrival',
        defaultValue: dayjs('2026-03-10'), onChange: (_, text) => tell(text)}))""",
    ),
}


@pytest.mark.parametrize(("files", "script"), CALENDARS.values(), ids=CALENDARS)
async def test_a_calendar_reads_by_weeks_and_turns_to_a_date_in_one_action(browser, files, script):
    await show(browser, files, script, "Stores")
    await browser.click("Arrival")
    weeks = [line for line in browser.page.splitlines() if line.count("|") == 6]
    assert len(weeks) >= 5, browser.page
    result = await browser.type("Arrival", "2027-05-01")
    assert result.text.startswith('It now shows "2027-05-01".')
    assert browser.told == ["2027-05-01"]


async def test_a_calendar_takes_any_spelling_of_one_day_and_asks_about_two(browser):
    await show(browser, *CALENDARS["flatpickr"], "Stores")
    for text in ("3/16/2026", "17.03.2026", "March 18, 2026", "2026年3月19日", "04/04/2026"):
        await browser.type("Arrival", text)
    with pytest.raises(ActionError, match="Give 2026-03-04 or 2026-04-03"):
        await browser.type("Arrival", "03/04/2026")
    assert browser.told == [*(f"2026-03-{day}" for day in range(16, 20)), "2026-04-04"]
    field = browser.index("Arrival")
    offered = [(await browser.env.observe()).elements[field].options for _ in range(2)]
    assert offered == [["2026-03-04", "2026-04-03"], []]


async def test_turning_a_month_does_not_end_a_batch(browser):
    await show(browser, *CALENDARS["flatpickr"], "Stores")
    await browser.click("Arrival")
    assert not (await browser.click("next")).changed


async def test_double_and_right_clicks_reach_their_handlers(browser):
    await browser.open("""<p ondblclick="tell('open')">Plan</p>
      <p oncontextmenu="tell('menu'); return false">Budget</p>""")
    await browser.do("click_element", index=browser.index("Plan"), how="double")
    await browser.do("click_element", index=browser.index("Budget"), how="right")
    assert browser.told == ["open", "menu"]


async def test_a_context_menu_is_waited_for_until_it_shows(browser):
    script = """mount(h(antd.Dropdown, {trigger: ['contextMenu'], menu: {items: [{key: 1,
      label: 'Rename'}]}}, h('p', {style: {cursor: 'pointer'}}, 'Notes')))"""
    await show(browser, ANTD, script, "Notes")
    await browser.do("click_element", index=browser.index("Notes"), how="right")
    assert "Rename" in browser.line("menuitem")


async def test_a_click_outside_closes_a_popup_and_touches_nothing(browser):
    await browser.open("""<a href=/away style="display:block;height:40vh">Advert</a>
      <div id=p style="position:fixed;right:0;top:0;height:99vh"><button>Filter</button></div>
      <script>document.onclick = e => p.contains(e.target) || p.remove()</script>""")
    result = await browser.do("click_element", index=browser.index("Filter"), how="outside")
    assert result.text == "Clicked outside it. Some text went away."
    assert "Advert" in browser.page


async def test_a_drag_says_where_the_item_landed(browser):
    html = """<style>li {height: 40px; cursor: move}</style>
      <h2>To do</h2><ul id=a><li>Wash<li>Dry</ul>
      <h2>Done</h2><ul id=b><li>Shop<li>Cook</ul><button>Stay</button>"""
    script = "for (const list of [a, b]) Sortable.create(list, {group: 'all'})"
    await show(browser, ["sortablejs/Sortable.min.js"], script, "Wash", html)
    result = await browser.do("drag", index=browser.index("Wash"), to=browser.index("Cook"))
    place = await (await browser.env.tab()).page.evaluate(
        "b.innerText.split('\\n').indexOf('Wash')"
    )
    assert f'It is now item {place + 1} of 3 in "Done"' in result.text
    result = await browser.do("drag", index=browser.index("Stay"), dx=50)
    assert result.text == "Dragged. It is still where it was."


@pytest.mark.parametrize("options", ["animation: 0", "animation: 400", "forceFallback: true"])
async def test_a_drop_waits_until_the_page_has_taken_the_last_move(browser, options):
    # Sortable ignores moves until a timer has fired, and a busy page runs input before timers.
    html = """<style>li {height: 40px; cursor: move}</style>
      <h2>To do</h2><ul id=a><li>Wash<li>Dry</ul><h2>Done</h2><ul id=b><li>Shop<li>Cook</ul>"""
    script = f"""const later = setTimeout;
      window.setTimeout = (work, delay) => later(work, delay === 30 ? 55 : delay);
      for (const list of [a, b]) Sortable.create(list, {{group: 'all', {options}}})"""
    await show(browser, ["sortablejs/Sortable.min.js"], script, "Wash", html)
    result = await browser.do("drag", index=browser.index("Wash"), to=browser.index("Cook"))
    assert 'of 3 in "Done"' in result.text


async def test_a_field_is_not_named_after_words_that_are_not_its_label(browser):
    await browser.open("""<h1>Welcome</h1><input name=a><p>We ship every day.</p><input name=b>
      <p style=margin-bottom:90px>Offers</p><input name=c><p>Town</p><input name=d>""")
    assert re.findall(r"<input>(\w+)", browser.page) == ["a", "b", "c", "Town"]
    recorded = Intent(targets={"index": Target(role="textbox", name="Offers")})
    call = await browser.env.locate(Call(name="input_text", arguments={}), recorded)
    assert call.arguments == {"index": browser.index(">c")}


async def test_a_read_only_field_takes_no_plain_text(browser):
    await browser.open("<input readonly aria-label=Arrival>")
    with pytest.raises(ActionError, match="read-only"):
        await browser.type("Arrival", "tomorrow")


async def test_a_download_can_be_read_as_a_table(browser, scope):
    file = Response(
        "item,price\ntea,38\n", 200, {"Content-Disposition": "attachment; filename=p.csv"}
    )
    await browser.open("<a href=/file>Prices</a>", file=file)
    await browser.click("Prices")
    (dataset,) = (await browser.do("read_table", file="p.csv")).datasets
    assert (await scope.workspace.dataset(dataset)).rows == [["tea", 38]]
