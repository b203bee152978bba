"""Seeing and pointing without a screenshot: shapes, colours, points and selections."""

import pytest

from handiwork.domain.errors import ActionError

PAD = """<svg width=200 height=100 viewBox="0 0 100 50" style="margin:30px;border:4px solid"
    onclick="tell(event.offsetX + ',' + event.offsetY)">
    <circle cx=20 cy=10 r=5 fill=red /><line x1=0 y1=25 x2=50 y2=25 stroke=blue /></svg>"""


async def test_a_drawing_lists_its_shapes_in_the_pixels_that_a_click_takes(browser):
    page = await browser.open(PAD)
    assert "(circle color=#ff0000 center=40,20 size=20x20)" in page
    assert "(line stroke=#0000ff points=0,50 100,50)" in page
    await browser.do("click_element", index=browser.index("svg"), x=150, y=80)
    assert browser.told == ["150,80"]


@pytest.mark.parametrize(("point", "cause"), [({"x": 300, "y": 5}, "outside"), ({"x": 3}, "both")])
async def test_a_point_that_is_not_on_the_element_is_refused(browser, point, cause):
    await browser.open(PAD)
    with pytest.raises(ActionError, match=cause):
        await browser.do("click_element", index=browser.index("svg"), **point)
    assert browser.told == []


async def test_a_point_cannot_reach_a_button_whose_risk_was_not_judged(browser):
    await browser.open("""<div onclick="0" style="width:300px">Card<br>
        <button style="width:200px;height:90px" onclick="tell('paid')">Pay</button></div>""")
    with pytest.raises(ActionError, match="another control"):
        await browser.do("click_element", index=browser.index("Card"), x=50, y=60)
    assert browser.told == []


async def test_a_drag_follows_a_path_on_a_canvas(browser):
    await browser.open("""<canvas width=200 height=100 onmousedown="seen = [event.offsetX]"
        onmousemove="low = Math.max(window.low ?? 0, event.offsetY)"
        onmouseup="tell([...seen, low, event.offsetX])"></canvas>""")
    await browser.do("drag", index=browser.index("canvas"), path=[[10, 10], [50, 90], [120, 10]])
    assert browser.told == ["10,90,120"]


async def test_what_has_no_words_is_told_by_its_looks(browser):
    page = await browser.open("""<p>Server <span style="display:inline-block;width:9px;height:9px;
        background:lime"></span></p><button class=tool-bold style="height:20px"></button>
        <div onclick="0" style="width:30px;height:30px;background:navy"></div>
        <svg width=90 height=90><path d="M0 0L50 50L0 50Z"/></svg>""")
    assert "Server (#00ff00 box)" in page
    assert "class=tool-bold" in page
    assert "size=30x30" in browser.line("color=#000080")
    assert "svg" not in page


async def test_an_icon_is_named_only_where_it_stands_for_a_word(browser):
    page = await browser.open("""<style>i { display: inline-block; width: 16px; height: 16px;
        background: url(sprite.png) -16px 0 }</style>
        <p>Press <i class=icon-disk></i> to keep it.<p><i class=icon-phone></i> Call us""")
    assert "Press (icon: icon-disk) to keep it." in page
    assert "icon-phone" not in page


async def test_a_heat_map_does_not_flood_the_page(browser):
    cells = "".join(
        f"<rect x={n % 50 * 10} y={n // 50 * 10} width=9 height=9 cursor=pointer />"
        for n in range(370)
    )
    page = await browser.open(f"<svg width=500 height=90>{cells}</svg><a href=/a>After</a>")
    assert page.count("<rect") == 8
    assert "unlisted_shapes=362" in page
    assert browser.line("After")


async def test_floating_items_whose_list_listens_get_an_index(browser):
    await browser.open("""<style>li {float: left; width: 80px}</style>
        <ul onmousedown="tell(event.target.textContent)"><li>One<li>Two<li>Three</ul>""")
    await browser.click("Two")
    assert browser.told == ["Two"]


async def test_text_is_selected_on_the_page_and_in_a_field(browser):
    await browser.open("""<p>Teapot. Green <b>tea</b>
        (hot) is best.</p><textarea aria-label=Note>ink in it</textarea>
        <button onclick="tell(getSelection())">Quote</button>""")
    await browser.do("select_text", text="Green tea (hot)")
    await browser.click("Quote")
    assert browser.told == ["Green tea (hot)"]
    await browser.do("select_text", text="in", index=browser.index("Note"))
    await browser.do("send_keys", keys="x*3")
    assert 'value="ink xxx it"' in browser.page
    with pytest.raises(ActionError, match="is not there"):
        await browser.do("select_text", text="coffee")


@pytest.mark.parametrize("corners", [3, 4, 7])
async def test_the_ink_on_a_small_canvas_is_outlined(browser, corners):
    page = await browser.open(f"""<canvas id=c width=200 height=120></canvas><script>
        const pen = c.getContext("2d");
        for (let n = 0; n <= {corners}; n++) {{
          const angle = 0.4 + n * 2 * Math.PI / {corners};
          pen.lineTo(90 + 40 * Math.cos(angle), 60 + 40 * Math.sin(angle));
        }}
        pen.lineWidth = 2; pen.stroke();</script>""")
    assert page.partition("ink_outline=")[2].count(",") == corners


@pytest.mark.parametrize("turn", ["transform:rotateY(180deg)", "rotate:y 180deg"])
async def test_only_the_near_face_of_a_flip_card_is_read(browser, turn):
    await browser.open(f"""<style>#c {{position:relative; transform-style:preserve-3d; height:90px}}
    #c p {{position:absolute; inset:0; backface-visibility:hidden}} .over {{{turn}}}</style>
    <div id=c><p>Question</p><p class=over>Answer</p></div>
    <p style=backface-visibility:hidden>Plain</p>
    <button onclick="c.className = 'over'">Flip</button>""")
    assert "Question" in browser.page and "Plain" in browser.page and "Answer" not in browser.page
    await browser.click("Flip")
    assert "Answer" in browser.page and "Question" not in browser.page


async def test_the_sides_of_a_solid_say_which_way_they_face(browser):
    sides = "".join(
        f"<div style='transform:rotateY({90 * n}deg) translateZ(50px)'>{name}</div>"
        for n, name in enumerate(["North", "East", "South", "West"])
    )
    await browser.open(f"""<style>#s div {{position:absolute; inset:0}}</style>
    <section id=s style="position:relative; margin:60px; width:100px; height:100px;
    transform-style:preserve-3d; transform:rotateY(-30deg)">{sides}</section>""")
    assert 'facing="30° left"' in browser.line("North")
    assert 'facing="60° right"' in browser.line("East")
    assert "South" not in browser.page and "West" not in browser.page


async def test_a_calendars_events_have_places_and_a_virtual_lists_rows_have_none(browser):
    rows = "".join(f"<p style='top:{20 * n}px; height:20px; width:100%'>Row {n}" for n in range(3))
    page = await browser.open(f"""<style>body, p {{margin:0}} p {{position:absolute}}
    div {{position:relative; height:200px; width:200px}}</style>
    <div><p style="top:40px; height:60px; left:20px; width:100px">Gym</div><div>{rows}</div>""")
    assert "(center=70,70 size=100x60) Gym\n" in page and page.count("center=") == 1


async def test_a_picture_without_a_name_is_mentioned_unless_it_is_a_decoration(browser):
    size = "src=/none style='display:block; width:80px; height:80px'"
    page = await browser.open(f"<p>Copy this:<img {size}><p>Border<img alt='' {size}>")
    assert page.endswith("Copy this:\n(image)\nBorder")


async def test_a_point_under_another_element_is_refused_as_such(browser):
    await browser.open("""<div style="position:relative"><button style=width:200px>Wide</button>
    <i style="position:absolute; inset:0 auto 0 0; width:30px"></i></div>""")
    with pytest.raises(ActionError, match="on top at that point"):
        await browser.do("click_element", index=browser.index("Wide"), x=5, y=5)


async def test_a_place_is_no_news_and_a_popup_has_none(browser):
    place = "hidden style='position:absolute; top:90px; height:40px'"
    await browser.open(f"""<button onclick="a.hidden = b.hidden = false">Show</button>
    <p id=a {place}>Gym</p><ul id=b {place}><li>Paris</ul>""")
    assert 'New text: "Gym Paris"' in (await browser.click("Show")).text
    assert browser.page.count("center=") == 1
