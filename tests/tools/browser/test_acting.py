from dataclasses import replace

import pytest

from handiwork.domain.errors import ActionError
from handiwork.tools.secrets import Secret, Secrets


async def test_a_click_is_real_and_lands_on_the_element_itself(browser):
    await browser.open("""<p style=width:120px>Some words <a href=#
    onclick="tell(event.isTrusted)">wrap around</a> here</p>
    <div onclick="tell('card')" style="width:200px;text-align:center">Card<br>
    <button onclick="event.stopPropagation(); tell('inner')">Inner</button><br>text</div>
    <div style="position:fixed;bottom:0;height:100px;width:100%;background:#eee"></div>
    <button style="position:absolute;top:850px" onclick="tell('low')">Low</button>
    <p style=height:3000px>""")
    for label in ("wrap around", "Card", "Low"):
        await browser.click(label)
    assert browser.told == ["true", "card", "low"]


async def test_a_covered_or_disabled_control_is_not_clicked(browser):
    await browser.open("""<button onclick="tell('under')">Under</button>
    <button disabled>Off</button>
    <button onclick="v.hidden = false">Cover</button>
    <div id=v hidden onclick="tell('veil')" style="position:fixed;inset:0">Please wait</div>""")
    under = browser.index("Under")
    with pytest.raises(ActionError, match="disabled"):
        await browser.click("Off")
    await browser.click("Cover")
    with pytest.raises(ActionError, match=r"covered.*Please wait"):
        await browser.do("click_element", index=under)
    assert browser.told == []


async def test_stale_and_recycled_indexes_touch_nothing(browser):
    await browser.open(
        """<ul id=u></ul><button onclick="draw(9)">Later</button>
        <button onclick=this.remove()>Once</button>
        <a href=/two>Leave</a><script>
        u.innerHTML =
        '<li><b>Order</b> <i></i> <button onclick=tell(1)>Void</button>'.repeat(3);
        const draw = n => u.querySelectorAll('i').forEach((i, k) => i.innerText = n + k);
        draw(1)</script>""",
        two="<button onclick=tell(2)>Other</button>" * 9,
    )
    void, once, later = map(browser.index, ("Void", "Once", "Later"))
    await browser.click("Once")
    await browser.click("Later")
    assert browser.index("Later") == later and browser.index("Void") != void
    for index in (void, once, 9999):
        with pytest.raises(ActionError, match="stale"):
            await browser.do("click_element", index=index)
    await browser.click("Leave")
    with pytest.raises(ActionError, match="stale"):
        await browser.do("click_element", index=later)
    assert browser.told == []


async def test_an_index_survives_a_change_of_label_or_price(browser):
    rows = "".join(
        f"<tr><td>{name}<td class=p>1<td><button onclick=\"tell('{name}')\">Watch {name}</button>"
        for name in ("Gold", "Tin", "Zinc")
    )
    await browser.open(f"""<table>{rows}</table><button onclick="this.innerText = 'Stop';
    document.querySelectorAll('.p').forEach(p => p.innerText++)">Start</button>""")
    tin, start = browser.index("Watch Tin"), browser.index("Start")
    await browser.click("Start")
    assert (browser.index("Watch Tin"), browser.index("Stop")) == (tin, start)


async def test_typing_replaces_and_reports_what_the_field_holds(browser):
    await browser.open("""<input aria-label=City value=old><input aria-label=Short maxlength=3>
    <input aria-label=Phone oninput="this.value = this.value.replace(/\\D/g,
    '').replace(/^(\\d{3})(\\d)/, '$1-$2')">
    <textarea aria-label=Letter onkeydown="event.key == 'Enter' && tell('sent')"></textarea>
    <input type=email aria-label=Mail><div contenteditable aria-label=Note><p>old</p><p>er</p></div>
    <div><input maxlength=1 aria-label=Digit><input maxlength=1><input maxlength=1></div><script>
    for (const box of document.querySelectorAll('[maxlength="1"]')) box.oninput = () =>
    box.nextSibling?.focus()</script>""")
    for label, text, said in [
        ("City", "北京 south", 'holds "北京 south".'),
        ("City", "", 'holds "".'),
        ("Short", "abcdef", 'holds "abc", which differs'),
        ("Phone", "5551234", 'holds "555-1234"'),
        ("Letter", "one\ntwo " + "long " * 15, 'holds "one two long'),
        ("Mail", "nope", "It is invalid"),
        ("Note", "new 🌱", 'holds "new 🌱".'),
        ("Digit", "472", 'holds "472".'),
    ]:
        assert said in (await browser.type(label, text)).text
    assert browser.told == []


async def test_a_script_that_listens_anywhere_gets_every_key(browser):
    await browser.open("<input aria-label=City><script>var heard, count = () => heard++</script>")
    page = (await browser.env.tab()).page
    for target, kind in [("window", "keyup"), ("document", "keydown"), ("document.body", "input")]:
        await page.evaluate(f"heard = 0; {target}.addEventListener('{kind}', count)")
        assert 'holds "Oslo".' in (await browser.type("City", "Oslo")).text
        assert await page.evaluate(f"{target}.removeEventListener('{kind}', count); heard") == 4


async def test_typing_into_something_else_does_not_click_it(browser):
    await browser.open("<div onclick=tell(1)>Erase</div><input readonly aria-label=Fixed>")
    with pytest.raises(ActionError, match="does not take text"):
        await browser.type("Erase", "x")
    with pytest.raises(ActionError, match="read-only"):
        await browser.type("Fixed", "x")
    assert browser.told == []


async def test_dates_and_sliders_are_set(browser):
    await browser.open("""<input type=date aria-label=Day onchange=tell(this.value)>
    <input type=range max=50 aria-label=Volume onchange=tell(this.value)>
    <div role=slider tabindex=0 aria-label=Heat aria-valuenow=5 style=height:20px
    onkeydown="this.ariaValueNow -= event.key == 'ArrowLeft' ? 1 : -1"></div>""")
    await browser.type("Day", "2027年3月9日")
    await browser.type("Volume", "35")
    assert browser.told == ["2027-03-09", "35"]
    assert 'holds "2".' in (await browser.type("Heat", "2")).text
    with pytest.raises(ActionError, match="such as 2027-02-03"):
        await browser.type("Day", "next Monday")


async def test_a_native_select_takes_one_matching_option(browser):
    await browser.open("""<select aria-label=Tea onchange=tell(this.value)><option>Green tea
    <option>Black tea<option>Black<option disabled>White</select>""")
    for text in ("black", "green"):
        await browser.do("select_option", index=browser.index("Tea"), text=text)
    for text, problem in [
        ("tea", "Green tea.Black tea"),
        ("Red", "Black.White"),
        ("White", "disabled"),
    ]:
        with pytest.raises(ActionError, match=problem):
            await browser.do("select_option", index=browser.index("Tea"), text=text)
    assert browser.told == ["Black", "Green tea"]


async def test_selects_drawn_by_script_are_opened_filtered_and_scrolled(browser):
    await browser.open("""<a href=# onclick="tell('decoy')">Blue</a>
    <div id=a style=cursor:pointer>Colour</div><div id=m hidden><div>Red</div><div>Blue</div>
    <div>Grey</div></div>
    <input id=b role=combobox aria-label=Port><ul id=u></ul>
    <button id=c>Year</button><div id=v hidden style=height:90px;overflow:auto>
    <div style=height:900px;position:relative></div></div>
    <script>a.onclick = () => m.hidden = !m.hidden; m.onclick = e =>
    { tell(a.innerText = e.target.innerText); m.hidden = true };
    b.oninput = () => setTimeout(() => u.innerHTML = `<li role=option>${b.value} harbour`, 60);
    u.onclick = e => { tell(e.target.innerText); u.innerHTML = '' };
    c.onclick = v.onscroll = () => { v.hidden = false; const n = v.scrollTop / 30 | 0;
      v.firstElementChild.innerHTML = [0, 1, 2, 3].map(k =>
      `<div role=option onclick="tell(${2000 + n + k})"
        style="position:absolute;top:${(n + k) * 30}px">${2000 + n +
        k}</div>`).join('') }</script>""")
    for label, text in [("Colour", "Blue"), ("Port", "Dalian"), ("Year", "2009")]:
        await browser.do("select_option", index=browser.index(label), text=text)
    assert browser.told == ["Blue", "Dalian harbour", "2009"]


async def test_suggestions_are_waited_for_and_count_as_a_change(browser):
    await browser.open("""<input id=i aria-label=To><input aria-label=Other><div id=s></div>
    <script>let t;
    i.onkeyup = () => { clearTimeout(t); t = setTimeout(async () => { await fetch('/slow?s=0.1');
    s.innerHTML = '<a href=#>杭州东</a>' }, 200) }</script>""")
    assert not (await browser.type("Other", "x")).changed
    assert (await browser.type("To", "杭州")).changed
    assert browser.line("杭州东")


async def test_keys_go_to_the_focused_field(browser):
    await browser.open(
        """<form onsubmit="tell(q.value); return false"><input id=q aria-label=Find></form>"""
    )
    await browser.type("Find", "tea")
    await browser.do("send_keys", keys="ctrl+a x enter")
    assert browser.told == ["x"]
    with pytest.raises(ActionError, match="input_text"):
        await browser.do("send_keys", keys="hello")


async def test_a_hover_menu_opens_even_if_it_fades_in(browser):
    await browser.open("""<style>#m{opacity:0;visibility:hidden;transition:all .2s .1s}
    div:hover #m{opacity:1;visibility:visible}</style>
    <div><button>Account</button><p id=m><a href=# onclick="tell('out')">Profile</a></div>""")
    assert (await browser.do("hover", index=browser.index("Account"))).changed
    await browser.click("Profile")
    assert browser.told == ["out"]


async def test_dragging_works_with_and_without_html_drag_and_drop(browser):
    await browser.open("""<p draggable=true ondragstart="event.dataTransfer.setData('text',
    'task')">Task</p>
    <div id=d style=height:80px>Finished</div><div id=k style="width:40px;cursor:grab">Knob</div>
    <script>
    d.addEventListener('dragover', e => e.preventDefault());
    d.addEventListener('drop', e => tell(e.dataTransfer.getData('text')));
    k.onmousedown = a => onmouseup = b => tell(b.x - a.x)</script>""")
    await browser.do("drag", index=browser.index("Task"), to=browser.index("Finished"))
    await browser.do("drag", index=browser.index("Knob"), dx=120)
    assert browser.told == ["task", "120"]


async def test_uploads_come_only_from_the_runs_files(browser, scope, tmp_path):
    await scope.workspace.save_file("简历.txt", b"hire me", "upload")
    await browser.open("""<script>const got = async i =>
    tell(i.files[0].name + await i.files[0].text())</script>
    <label>Resume<input type=file hidden onchange=got(this)></label>
    <button onclick="const i = document.createElement('input'); i.type = 'file'; i.onchange = () =>
    got(i); i.click()">Attach</button>""")
    assert "upload_file" in (await browser.click("Attach")).text
    for label in ("Resume", "Attach"):
        await browser.do("upload_file", index=browser.index(label), file="简历.txt")
    (tmp_path / "private.txt").write_text("no", encoding="utf-8")
    with pytest.raises(ActionError, match="No file is named"):
        await browser.do(
            "upload_file", index=browser.index("Resume"), file=str(tmp_path / "private.txt")
        )
    assert browser.told == ["简历.txthire me"] * 2


async def test_scrolling_moves_the_page_a_box_or_an_apps_main_pane(browser):
    lines = "".join(f"<p style=height:100px;margin:0>Row {n}.</p>" for n in range(60))
    await browser.open(
        f"<body style=margin:0><main style=height:100vh;overflow:auto>{lines}</main>"
    )
    assert "any further" in (await browser.do("scroll", direction="up")).text
    await browser.do("scroll", direction="down", pages=2)
    assert "Row 20." in browser.page and "Row 2." not in browser.page
    assert "as far as" in (await browser.do("scroll", direction="down", pages=99)).text
    await browser.do("scroll_to_text", text="row 30.")
    assert "Row 30." in browser.page
    with pytest.raises(ActionError, match="does not show"):
        await browser.do("scroll_to_text", text="Row 99.")


async def test_a_secret_is_typed_only_on_its_own_site_and_never_shown(open_browser, scope):
    value = "correct-horse-" + "x" * 400
    secrets = Secrets([Secret("pin", "127.0.0.1", value)])
    browser = await open_browser(replace(scope, secrets=secrets))
    placeholder = secrets.mask(value)
    await browser.open(
        f"<input aria-label=Here onchange=tell(this.value)>"
        f"<iframe src={browser.other_site}/f></iframe>",
        f="<input aria-label=There>",
    )
    result = await browser.type("Here", placeholder)
    await browser.do("send_keys", keys="Tab")
    assert browser.told == [value]
    assert "correct-horse" not in result.text + browser.page
    with pytest.raises(ActionError):
        await browser.type("There", placeholder)


async def test_menus_that_open_on_hover_have_an_index_without_being_links(browser):
    await browser.open("""<style>li ul{display:none} li:hover ul{display:block}</style>
    <ul><li>Teas<ul><li><a href=#>Oolong</a></ul></ul><div id=m>Account</div>
    <a id=s href=# hidden>Profile</a><script>m.onmouseenter = () => s.hidden = false</script>""")
    for menu, item in [("Account", "Profile"), ("Teas", "Oolong")]:
        await browser.do("hover", index=browser.index(menu))
        assert browser.line(item)


async def test_an_option_is_chosen_from_a_menu_that_is_open_already(browser):
    await browser.open("""<div role=combobox aria-label=Size aria-expanded=false
    onclick="u.hidden = !u.hidden">Choose</div><ul id=u hidden onclick=tell(event.target.innerText)>
    <li role=option>Small<li role=option>Large</ul>""")
    await browser.click("Size")
    await browser.do("select_option", index=browser.index("Size"), text="Small")
    assert browser.told == ["Small"]


async def test_an_editor_that_a_script_wrote_into_a_frame_takes_text(browser):
    await browser.open("""<iframe id=f></iframe>
    <script>f.contentDocument.write('<body contenteditable aria-label=Body>old')</script>""")
    assert 'holds "新的".' in (await browser.type("Body", "新的")).text


async def test_a_menu_that_stays_open_after_a_choice_is_said_to(browser):
    await browser.open("""<div role=combobox onclick="m.hidden = false">Labels
    <div id=m hidden role=listbox style=position:absolute><p role=option>docs
    <p role=option onclick="tell('bug')">bug</div></div>""")
    result = await browser.do("select_option", index=browser.index("Labels"), text="bug")
    assert browser.told == ["bug"] and "still open" in result.text
