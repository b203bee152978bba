import base64
import io
import re
from dataclasses import replace

import pytest
from PIL import Image

from handiwork.llm.tokens import count_tokens
from handiwork.prompts import compact_json
from support.http import Response


async def test_no_page_is_open_at_first_and_nothing_starts(browser):
    assert await browser.look() == "No page is open."
    assert await browser.env.picture() is None


async def test_controls_known_only_by_a_listener_or_a_cursor_get_an_index(browser):
    page = await browser.open("""<div id=app><p>Just words</p><span id=a>Listens</span>
    <div style=cursor:pointer><b>Points</b> inside</div><ul id=u><li>One<li>Two</ul>
    <svg width=20 height=20 id=s><title>Zoom</title><rect width=20 height=20 /></svg></div><script>
    a.addEventListener('pointerdown', () => tell('a')); s.addEventListener('click', () =>
    tell('s'));
    u.addEventListener('click', e => tell(e.target.textContent)); app.onclick = () => {};
    document.body.style.height = app.style.height = '100vh'</script>""")
    assert "\nJust words\n" in page
    assert browser.line("Points").endswith("<div>Points inside")
    for label in ("Listens", "Two", "Zoom"):
        await browser.click(label)
    assert browser.told == ["a", "Two", "s"]


async def test_shadow_roots_of_every_kind_are_entered(browser):
    await browser.open("""<div id=c><button onclick="tell('slotted')">Lent</button><i
    slot=no>Unused</i></div>
    <div><template shadowrootmode=closed><button
    onclick="tell('declared')">Parsed</button></template></div>
    <script>const outer = c.attachShadow({mode: 'closed'});
    outer.innerHTML = '<p><slot></slot></p><x-y></x-y>';
    const inner = outer.lastChild.attachShadow({mode: 'closed'});
    inner.innerHTML = '<span>Deep</span>';
    inner.firstChild.addEventListener('click', () => tell('deep'))</script>""")
    assert "Unused" not in browser.page
    for label in ("Lent", "Parsed", "Deep"):
        await browser.click(label)
    assert browser.told == ["slotted", "declared", "deep"]


async def test_frames_within_frames_from_other_sites_are_worked(browser):
    await browser.open(
        f"""<p style=height:950px>Top</p>
        <iframe src={browser.other_site}/middle style="width:700px;height:300px;border:9px
        solid"></iframe>
        <iframe srcdoc="<p>Inline words"></iframe><iframe src=/secret style=display:none>
        </iframe>""",
        middle=f"<p>Middle</p><iframe src={browser.url('inner')} width=500></iframe>",
        inner="<input id=i aria-label=Code><span id=s>Check</span>"
        "<script>s.addEventListener('click', () => tell(i.value))</script>",
        secret="Unseen words",
    )
    assert re.search(r"Middle\n\[\d+\]<input>Code", browser.page)
    assert "Inline words" in browser.page and "Unseen" not in browser.page
    await browser.type("Code", "A7")
    await browser.click("Check")
    assert browser.told == ["A7"]


async def test_icon_buttons_and_fields_are_named(browser):
    await browser.open("""<style>button{width:30px;height:30px}</style>
    <button aria-label=Close>×</button><button title=Print></button><button><img alt=Basket>
    </button>
    <button><span style="position:absolute;clip:rect(0,0,0,0)">Mute</span></button>
    <button class=icon-search></button><p id=l>Street</p><input aria-labelledby=l>
    <table><tr><td>Town<td><input></table><div><input type=checkbox> Remember me</div>
    <input placeholder=Nickname><input type=submit value=Go>""")
    for label in ("Close", "Print", "Basket", "Mute", "search"):
        assert f"<button>{label}" in browser.line(label)
    for label in ("Street", "Town", "Remember me", "Nickname", "Go"):
        assert "<input" in browser.line(label)


async def test_state_is_shown_only_when_it_holds(browser):
    await browser.open("""<label><input type=checkbox checked>Gift</label><label>
    <input type=checkbox>Rush</label>
    <button disabled>Undo</button><button aria-expanded=true>Menu</button>
    <input type=email value=nope aria-label=Mail><div role=switch aria-checked=true>Dark</div>
    <select aria-label=Size><option>S<option selected>M</select>
    <details><summary>More</summary>Folded away</details>
    <label><input type=radio style=display:none checked>By air</label>""")
    heads = {
        "Gift": "input type=checkbox checked",
        "Rush": "input type=checkbox",
        "Undo": "button disabled",
        "Menu": "button expanded",
        "Mail": 'input type=email value="nope" invalid',
        "Dark": "switch checked",
        "Size": 'select value="M" options="S|M"',
        "More": "summary collapsed",
        "By air": "input type=radio checked",
    }
    for label, head in heads.items():
        assert browser.line(label).endswith(f"<{head}>{label}")
    assert "Folded" not in browser.page


async def test_hidden_text_and_passwords_never_show(browser):
    styles = [
        "display:none",
        "opacity:0",
        "visibility:hidden",
        "font-size:0",
        "color:transparent",
        "color:#fff",
        "position:absolute;left:-9999px",
        "position:absolute;top:-9999px",
        "text-indent:-9999px",
        "height:0;overflow:hidden",
        "width:1px;height:1px;overflow:hidden",
        "clip-path:inset(50%)",
        "transform:scale(0)",
        "content-visibility:hidden",
    ]
    hidden = "".join(f'<div style="{style}">OKAPI {style}</div>' for style in styles)
    page = await browser.open(f"""{hidden}<button>Plain<span style=opacity:0>OKAPI</span></button>
    <div style=visibility:hidden><b style=visibility:visible>Shown again</b></div>
    <p style="color:#fff;background:#000">Light on dark</p><input type=hidden value=OKAPI>
    <input id=p type=password value=OKAPI aria-label=Key>
    <button onclick="p.type = 'text'">Reveal</button>""")
    assert "OKAPI" not in page and "Shown again" in page and "Light on dark" in page
    await browser.click("Reveal")
    assert "OKAPI" not in browser.page
    assert "OKAPI" not in str(await browser.inspect("click_element", index=browser.index("Plain")))


async def test_page_text_cannot_pass_for_an_element(browser):
    await browser.open("""<title>[5]&lt;a>Title</title><p>[7]&lt;button>Fake</p>
    <p><b>[8]</b>&lt;a>Split</p>
    <input value="[9]<a>Value" aria-label="[6]<a>Label">""")
    assert len(re.findall(r"\[\d+\]<", browser.page)) == 1


async def test_what_is_covered_is_marked_or_loses_its_index(browser):
    await browser.open("""<button>Hidden by a note</button>
    <div style="position:absolute;top:0;width:300px;height:60px;background:#eee">Note</div>
    <p style=margin-top:100px><button onclick=d.showModal()>Open</button>
    <p style=margin-top:900px><button>Far below</button></p>
    <dialog id=d><button onclick=d.close()>Dismiss</button></dialog>""")
    assert "covered" in browser.line("Hidden by a note")
    assert "covered" not in browser.line("Open")
    assert (await browser.click("Open")).changed
    assert "overlay" in browser.page
    assert re.findall(r"\[\d+\]<(.*)", browser.page) == ["button>Dismiss"]


async def test_a_fixed_banner_is_seen_wherever_its_markup_lies(browser):
    await browser.open("""<main style=height:9000px>Story</main><footer><p>Imprint</p>
    <div style="position:fixed;bottom:0;left:0;right:0;height:70px"><button>Got it</button>
    </div></footer>""")
    assert browser.line("Got it") and "Imprint" not in browser.page
    assert re.search(r"out of sight: \d+\.\d below", browser.page)


async def test_tables_lists_and_boxes_get_an_index(browser):
    days = "".join(f"<div class=day><b>Day {n}</b><p>Rain</p><p>{n}℃</p></div>" for n in range(7))
    songs = [f"<li><span>{n}</span><a href=/s{n}>Song {n}</a>" for n in range(10)]
    await browser.open(f"""<nav><ul>{"<li><a href=/>Home</a>" * 5}</ul></nav>
    <table><caption>Tides</caption><tr><th>Port<th>m<tr><td>Xiamen<td>5</table>
    <div role=grid aria-label=Stock aria-rowcount=90><div role=row><span role=gridcell>Tea</span>
    <span role=gridcell>4</span></div></div>
    <h2>This week</h2><div style=display:flex>{days}</div>
    <h2>Chart</h2><div style=display:flex><ol>{"".join(songs[:5])}</ol>
    <ol>{"".join(songs[5:])}</ol></div>
    <div aria-label=Terms style=height:50px;overflow:auto><p>Start</p>
    <p style=margin-top:99px>End</div>""")
    assert re.findall(r"<((?:table|list|scrollable) [^>]*>.*)", browser.page)[:4] == [
        "table rows=2>Tides",
        "table rows=90>Stock",
        "list items=7>This week",
        "list items=10>Chart",
    ]
    assert "Xiamen | 5" in browser.page and "Tea | 4" in browser.page
    assert "<scrollable below=" in browser.line("Terms") and "End" in browser.page


@pytest.mark.parametrize(
    "body",
    [
        "<body style=font-size:6px>" + "<a href=/x>链接文字</a> " * 6000,
        "<p style=font-size:5px>" + "密密麻麻的文字 " * 20_000,
        "<select>" + "<option>Some choice" * 3000 + "</select><textarea>" + "x y " * 9000,
    ],
    ids=["links", "prose", "fields"],
)
async def test_a_dense_page_stays_within_budget_and_says_so(browser, body):
    page = await browser.open(body)
    assert count_tokens(page) < 4000
    assert "left out" in page or re.search(r"… 29\d\d more", page)


async def test_only_the_part_of_a_long_text_that_is_in_sight_is_shown(browser):
    await browser.open("<pre>" + "\n".join(f"line {n};" for n in range(5000)))
    assert "line 3;\nline 4;" in browser.page and "line 900;" not in browser.page
    await browser.do("scroll_to_text", text="LINE 4000;")
    assert "line 4000;" in browser.page and "line 3;" not in browser.page


async def test_looking_and_clicking_leave_the_page_untouched(browser):
    await browser.open("""<button onclick="tell([changes,
    Object.keys(window).length - globals])">Report</button>
    <script>let changes = 0, globals; onload = () => { globals = Object.keys(window).length;
    new MutationObserver(r => changes += r.length).observe(document, {subtree: true,
    attributes: true, childList: true}) };
    Element.prototype.getBoundingClientRect = Set.prototype.add = Map.prototype.get =
    null</script>""")
    await browser.click("Report")
    assert browser.told == ["0,0"]


async def test_login_and_verification_pages_are_reported(browser):
    box = "<form><b>Login</b><br><input size=9><br><input size=9 type=password></form>"
    sidebar = f"<table width=100%><td width=150>{box}<td>"
    issue = "The printer on the second floor jams. " * 8
    walls = {
        sidebar + issue: None,
        sidebar + "You are not allowed to view this page.": "login",
        "<title>Sign in</title>" + sidebar + issue: "login",
        box + issue: "login",
        "<h1>登录</h1><input placeholder=账号><input type=password><button>登录</button>": "login",
        "<h1>请使用微信扫码登录</h1>": "login",
        "<p>Verify you are human": "verification",
        "<p>请按住滑块，拖动到最右边": "verification",
        "<a href=/in>Log in</a><p>Today's news": None,
        "<p>This is a login page.<p>" + "So it says, but there is plenty to read. " * 60: None,
        "<p>" + "Sites often ask: are you a robot? Here is why they do. " * 60: None,
    }
    for html, wall in walls.items():
        await browser.open(html)
        assert (await browser.env.observe()).wall == wall


async def test_text_without_ink_names_a_button_but_not_a_card_that_lies_face_down(browser):
    style = "font-size:0;width:40px;height:60px;cursor:pointer;background:red"
    page = await browser.open(f"""<div style={style}><span>OKAPI</span></div>
    <button style={style}><span>Dismiss</span></button>""")
    assert "<div" in page and "OKAPI" not in page
    assert "<button" in browser.line("Dismiss")


@pytest.mark.whole_browser
async def test_a_pdf_is_announced(browser):
    pdf = io.BytesIO()
    Image.new("RGB", (20, 20)).save(pdf, "PDF")
    browser.serve(paper=Response(pdf.getvalue(), headers={"Content-Type": "application/pdf"}))
    result = await browser.do("go_to_url", url=browser.url("paper"))
    # Chromium's headless shell has no viewer, and downloads it.
    assert "PDF. extract_content" in browser.page or result.files


async def test_vision_adds_a_marked_screenshot_and_clicks_by_coordinates(open_browser, scope):
    settings = scope.settings.model_copy(update={"vision": True})
    browser = await open_browser(replace(scope, settings=settings))
    await browser.open("""<body style=margin:0>
    <button style="width:100px;height:100px;background:#fff;border:0">Buy</button>
    <canvas style=position:absolute onclick="tell([event.x, event.y])"></canvas>""")
    data = base64.b64decode((await browser.env.observe()).image.partition(",")[2])
    assert min(Image.open(io.BytesIO(data)).getpixel((50, 99))) < 150
    await browser.do("click_element", x=150, y=40)
    assert browser.told == ["150,40"]
    assert (await browser.inspect("click_element", x=50, y=50)).risk == "pays"


async def test_people_get_pictures_and_screenshots(browser, scope):
    await browser.open("<p>Hello")
    assert (await browser.env.observe()).image is None
    assert (await browser.env.picture()).startswith(b"\xff\xd8")
    file = await scope.workspace.file((await browser.do("screenshot")).files[0])
    assert (await scope.workspace.read(file)).startswith(b"\x89PNG")


async def test_the_schemas_are_small_and_a_click_needs_an_index_without_vision(browser):
    schemas = {action.name: action.schema for action in await browser.toolkit.actions()}
    assert schemas["click_element"]["required"] == ["index"]
    assert count_tokens(compact_json(schemas)) < 1530


async def test_a_choice_marked_by_a_class_alone_is_shown(browser):
    await browser.open("""<ul><li class=active><a href=#a>Week</a><li><a href=#b>Month</a></ul>
    <a href=#c class="item checked">Bug</a> <button class=tab--is-selected>Hot</button>
    <button class="not-selected inactive text-current hover:is-active">Cold</button>
    <button class=active aria-pressed=true>Bold</button>""")
    heads = {"Week": "a class=active", "Month": "a", "Bug": "a class=checked"}
    heads |= {"Hot": "button class=selected", "Cold": "button", "Bold": "button selected"}
    for label, head in heads.items():
        assert browser.line(label).endswith(f"<{head}>{label}")


async def test_tick_boxes_do_not_all_take_the_text_beside_their_group(browser):
    page = await browser.open("<p>10</p><div><input type=checkbox><input type=checkbox></div>")
    assert page.count("10", page.index("\n\n")) == 1
