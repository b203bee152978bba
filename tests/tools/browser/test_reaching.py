"""What saves a step: things out of sight, labels, and batches that go on."""

import asyncio

import pytest

GAP = "<div style='height:3000px'></div>"


def table(rows, caption="Orders"):
    body = "".join(f"<tr><td>Item {n}<td>{n}" for n in range(rows))
    return f"<table><caption>{caption}</caption><tr><th>Name<th>Count{body}</table>"


@pytest.mark.parametrize(
    ("ending", "path"),
    [
        ("</table><p><a href=/more>Next page</a>", "/more"),
        ("</table><p><a href=/1>1</a> <span>2</span> <a href=/3>3</a> <a href=/4>4</a> 120", "/3"),
        ("<tr><th colspan=2>1..100 of 120 <a href=/more>next &gt;&gt;</a></table>", "/more"),
    ],
)
async def test_the_pager_of_a_long_table_is_offered_and_collect_follows_it(browser, ending, path):
    assert "Further down" in await browser.open(table(100).replace("</table>", ending))
    result = await browser.do("collect", index=browser.index("Orders"))
    assert browser.site.hits(path)
    assert "HTTP 404" in result.text


async def test_the_button_of_a_long_form_and_later_tables_are_offered(browser):
    await browser.open(f"""<form onsubmit="tell('sent'); return false"><input aria-label=Name>
        {GAP}<button>Save</button></form>{GAP}{table(5, "Climate")}<a href=/x>Other</a>""")
    assert "Other" not in browser.page
    assert "rows=6" in browser.line("Climate")
    await browser.click("Save")
    assert browser.told == ["sent"]


async def test_a_short_box_is_shown_whole(browser):
    rows = "".join(f"<p><button onclick='tell({n})'>Book {n}</button>" for n in range(12))
    page = await browser.open(f"<div style='height:99px;overflow:auto'>{rows}</div><p>End")
    assert "covered" not in page
    await browser.click("Book 11")
    assert browser.told == ["11"]


async def test_a_scrolled_table_keeps_its_columns_and_counts_the_rows_above(browser):
    await browser.open(table(200))
    await browser.do("scroll", direction="down", pages=2)
    assert 'columns="Name | Count"' in browser.line("rows_above=")


async def test_controls_that_scroll_into_sight_do_not_end_a_batch(browser):
    await browser.open(
        "<button onclick='scrollBy(0, 900)'>Jump</button>"
        + "".join(f"<p><a href=/{n}>Link {n}</a>" for n in range(200))
    )
    assert not (await browser.click("Jump")).changed
    assert not (await browser.do("scroll", direction="down")).changed


async def test_a_button_that_typing_relabels_keeps_its_index(browser):
    await browser.open("""<form onsubmit="tell('closed'); return false">
        <textarea aria-label=Reply oninput="shut.textContent = 'Close with Comment'"></textarea>
        <div><button class=b id=shut>Close Issue</button><button class=b>Comment</button>
        <button class=b>Preview</button></div></form>""")
    index = browser.index("Close Issue")
    await browser.type("Reply", "Done")
    await browser.do("click_element", index=index)
    assert browser.told == ["closed"]


async def test_a_click_on_a_tick_box_says_its_new_state(browser):
    await browser.open("<label><input type=checkbox>Gift</label>")
    assert (await browser.click("Gift")).text == "Clicked. It is now checked."
    assert (await browser.click("Gift")).text == "Clicked. It is now not checked."


async def test_labels_come_from_the_right_place(browser):
    page = await browser.open("""<h2>List of issues</h2>
        <form><input name=q><input type=submit value=Search></form>
        <button style="width:20px;text-indent:-3000px;overflow:hidden">Choose groups</button>
        <div class=CodeMirror><pre>select 1</pre></div>""")
    assert "<input>Search" in page
    assert "<button>Choose groups" in page
    assert "<textbox>Code editor" in page


async def test_a_long_value_shows_both_its_ends(browser):
    await browser.open(f"<textarea>First {'word ' * 300}last</textarea>")
    assert 'last"' in browser.line("First")


async def test_collect_gives_the_moment_behind_a_relative_time(browser):
    when = "<time datetime=2026-03-0{0}T10:00:00Z>{0} days ago</time>"
    rows = "".join(f"<tr><td>Bug {n}<td>{when.format(n)}" for n in range(1, 5))
    await browser.open(f"<table><tr><th>Title<th>Opened{rows}</table>")
    result = await browser.do("collect", index=browser.index("table"))
    dataset = await browser.env.scope.workspace.dataset(result.datasets[0])
    assert "2026-03-01" in str(dataset.rows[0])


async def test_closing_does_not_wait_for_a_page_that_never_answers(browser, monkeypatch):
    monkeypatch.setattr("handiwork.tools.browser.link.FROZEN_SECONDS", 600)
    await browser.open("<p>Here")
    going = asyncio.create_task(browser.env.navigate(browser.url("slow") + "?s=60"))
    while not browser.site.hits("/slow"):
        await asyncio.sleep(0.05)
    going.cancel()
    await asyncio.wait([going])
    await asyncio.wait_for(browser.toolkit.close(), 30)


async def test_a_menu_that_closes_and_leaves_its_choice_does_not_end_a_batch(browser):
    await browser.open("""<div id=menu><a href=#>bug</a> <a href=#>idea</a></div>
        <button onclick="menu.innerHTML = '<a href=#>bug</a>'">Labels</button>""")
    assert not (await browser.click("Labels")).changed


async def test_an_icon_whose_picture_is_swapped_on_hover_gets_the_pointer_first(browser):
    await browser.open("""<style>i {content: url(/a.png); display: block; width: 20px;
        height: 20px}</style><i title=More onmouseover="window.since ??= event.timeStamp"
        onmousedown="tell(event.timeStamp - since > 100)"></i>""")
    await browser.click("More")
    assert browser.told == ["true"]


async def test_a_long_box_shows_only_what_is_in_sight(browser):
    page = await browser.open(f"<div style='height:99px;overflow:auto'><p>Start{GAP}<p>End</div>")
    assert "Start" in page and "End" not in page


async def test_an_editor_that_ignores_a_paste_gets_its_text_as_input(browser):
    await browser.open("""<div class=CodeMirror onclick="keys.focus()"><pre id=code>old</pre>
        <textarea id=keys style="opacity:0" oninput="code.innerText = value"></textarea></div>""")
    await browser.type("Code editor", "new")
    assert "new" in browser.page and "old" not in browser.page
