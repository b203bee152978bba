"""What a model that is held to a schema can say, and what becomes of it."""

import json
import re

import jsonschema
import pytest

from support.cast import PASS, delegate, done, index, step

FORM = """<p>Book a room.</p><form action=/book method=post><input name=who aria-label=Name>
<select name=room aria-label=Room><option>Single<option>Double</select>
<input type=date name=day aria-label=Day><label><input type=checkbox name=cot>Cot</label>
<button>Book</button></form><canvas width=200 height=200 onclick="" aria-label=Plan></canvas>"""
TABLE = """<table><caption>Prices</caption><tr><th>Item<th>Price
<tr><td>Tea<td>38<tr><td>Coffee<td>45</table>"""


def schema_of(chat):
    return chat.body["response_format"]["json_schema"]["schema"]


def forms(chat):
    return schema_of(chat)["properties"]["action"]["items"]["anyOf"]


def allows(chat, call):
    return jsonschema.Draft202012Validator({"anyOf": forms(chat)}).is_valid(call)


def offered(chat):
    """Name the actions that the schema holds."""
    keys = [form["properties"] for form in forms(chat)]
    return {each["do"]["enum"][0] if "do" in each else next(iter(each)) for each in keys}


def on(label, do, **arguments):
    return lambda chat: {"on": f"{label} [{index(chat, label)}]", "do": do, **arguments}


def says(*steps):
    """Script the actions of each step. The last entry answers all further calls."""

    def script(chat):
        number = re.findall(r"^Step (\d+) of", chat.last, re.M)
        actions = steps[min(int(number[0]), len(steps)) - 1] if number else steps[-1]
        return json.dumps(step(*(a(chat) if callable(a) else a for a in actions)))

    return script


@pytest.fixture
async def browse(serve, model, site):
    app = await serve(provider="llama.cpp", approvals="never")

    async def browse(page, *steps, **more):
        site.pages.update({"/": page, "/book": "Booked."})
        model.script = says(*steps)
        return await app.run(f"Go to {site.url}/ and book it.", agent="browser", **more)

    return browse


async def test_a_form_is_filled_by_naming_each_element_first(browse, model, site):
    calls = [
        on("Name", "input_text", text="Ann [7]"),
        on("Room", "select_option", text="Double"),
        on("Day", "input_text", text="2027-02-03"),
        on("Cot", "click_element"),
        on("Book", "click_element"),
    ]
    assert (await browse(FORM, calls, [done()])).status == "completed"
    assert all(allows(model.chats[0], call(model.chats[0])) for call in calls)
    [sent] = site.hits("/book")
    assert sent.body == b"who=Ann+%5B7%5D&room=Double&day=2027-02-03&cot=on"
    assert f'click_element("Cot [{index(model.chats[0], "Cot")}]")' in model.chats[1].last
    assert [message["role"] for message in model.chats[1].body["messages"]] == ["system", "user"]
    assert model.chats[0].system == model.chats[1].system


async def test_an_element_takes_only_what_can_work_on_it(browse, model):
    await browse(FORM + TABLE, [done()])
    [chat] = model.chats
    right = [
        on("Plan", "click_element", x=5, y=5),
        on("Plan", "drag", dx=5),
        on("Prices", "collect"),
    ]
    wrong = [
        on("Name", "click_element"),
        on("Room", "click_element"),
        on("Book", "drag", dx=5),
        on("Room", "select_option", text="Suite"),
        on("Day", "input_text", text="03/02/2027"),
        on("Book", "input_text", text="Ann"),
        on("Name", "collect"),
        lambda _: {"on": "Book [99]", "do": "click_element"},
    ]
    assert [allows(chat, call(chat)) for call in right] == [True] * len(right)
    assert [allows(chat, call(chat)) for call in wrong] == [False] * len(wrong)
    arguments = {
        (keys["do"]["enum"][0], name.rpartition(" ")[0]): {*keys} - {"on", "do"}
        for keys in (form["properties"] for form in forms(chat))
        for name in keys.get("on", {}).get("enum", ())
    }
    assert arguments["click_element", "Book"] == set()
    assert arguments["click_element", "Plan"] == {"how", "x", "y"}
    assert arguments["collect", "Prices"] == {"next"}
    assert not {"query", "handle_dialog", "upload_file", "go_to_url"} & offered(chat)


async def test_only_a_line_of_the_page_can_be_quoted(browse, model):
    await browse("<title>Inn</title><p>We close at <b>9 pm</b>.<p><a href=/x>Map</a>", [done()])
    state = schema_of(model.chats[0])["properties"]["current_state"]
    assert state["properties"]["page_says"] == {"enum": ["We close at 9 pm.", "Map"]}
    assert state["required"] == ["page_says", "thinking"]


async def test_what_was_just_set_is_off_the_offer_for_one_step(browse, model):
    tick, name = on("Cot", "click_element"), on("Name", "input_text", text="Ann")
    await browse(FORM, [tick, name], [{"wait": {"seconds": 0}}], [done()])
    allowed = [[allows(chat, call(chat)) for call in (tick, name)] for chat in model.chats]
    assert allowed == [[True, True], [False, False], [True, True]]


@pytest.mark.parametrize(
    ("page", "then"),
    [
        ("<input aria-label=Name><button>Search</button>", [on("Search", "click_element")]),
        ("<input aria-label=Name type=email>", []),
    ],
    ids=["used", "invalid"],
)
async def test_a_field_that_was_used_or_is_invalid_can_be_filled_again(browse, model, page, then):
    name = on("Name", "input_text", text="Ann")
    await browse(page, [name, *then], [done()])
    assert allows(model.chats[1], name(model.chats[1]))


async def test_success_cannot_be_claimed_straight_after_a_failed_action(browse, model):
    await browse(FORM, [on("Room", "select_option", text="Suite")], [done()], maxStep=1)
    assert [allows(chat, done()) for chat in model.chats] == [True, False]
    assert allows(model.chats[1], done(success=False))
    assert offered(model.chats[1]) == {"done"}


async def test_a_stutter_is_run_once_and_a_second_press_ends_the_step(browse, model, site):
    site.pages["/hit"] = ""
    page = f"{TABLE}<button onclick=\"fetch('/hit')\">More</button>"
    calls = [on("Prices", "collect")] * 3 + [on("More", "click_element")] * 2
    events = await browse(page, [*calls, done()], [done()])
    assert (len(events.of("dataset")), len(site.hits("/hit")), len(model.chats)) == (1, 1, 2)


async def test_a_reply_in_the_usual_form_is_still_read(browse, site):
    def usual(chat):
        return {"click_element": {"index": index(chat, "Book")}}

    await browse(FORM, [usual], [done()])
    assert len(site.hits("/book")) == 1


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ({"on": "Book", "do": "click_element"}, "click_element: index"),
        ({"on": "Book room 5", "do": "click_element"}, "click_element: index"),
        ({"on": "Book [1]", "do": "press"}, "There is no action 'press'"),
        ({"on": "Book [1]"}, "There is no action 'on'"),
    ],
)
async def test_a_call_that_names_no_index_or_action_is_sent_back(browse, model, site, call, said):
    await browse(FORM, [call], maxStep=1)
    assert said in model.chats[1].last
    assert not site.hits("/book")


async def test_with_vision_a_click_takes_an_element_or_a_point(serve, model, site):
    site.pages.update({"/": FORM, "/book": "Booked."})
    book = on("Book", "click_element")
    model.script = says([book], [done()])
    app = await serve(provider="llama.cpp", approvals="never", vision=True)
    await app.run(f"Book at {site.url}/", agent="browser")
    first = model.chats[0]
    assert allows(first, book(first)) and allows(first, {"click_element": {"x": 5, "y": 5}})
    assert len(site.hits("/book")) == 1


async def test_with_no_page_only_actions_that_need_none_are_offered(serve, model):
    model.script = says([done()])
    await (await serve(provider="llama.cpp")).run(agent="browser")
    [chat] = model.chats
    assert offered(chat) == {"go_to_url", "web_search", "extract_content", "ask_human", "done"}


async def test_only_files_that_exist_can_be_named(serve, model):
    model.script = says([{"create_file": {"name": "sum.txt", "text": "3"}}], [done()])
    await (await serve(provider="llama.cpp")).run(agent="tools")
    before, after = model.chats
    assert "deliver_file" not in offered(before)
    assert allows(after, {"deliver_file": {"name": "sum.txt"}})
    assert not allows(after, {"deliver_file": {"name": "total.txt"}})


async def test_only_the_slots_of_a_card_can_become_columns(serve, model, site):
    cards = "".join(f"<li><h3>Tea {n}</h3><p>${n}8</p>" for n in range(1, 6))
    site.pages["/"] = f"<h2>Teas</h2><ul>{cards}</ul>"
    steps, slots = says([on("Teas", "collect"), done()]), []

    def script(chat):
        if not (fields := schema_of(chat)["properties"].get("fields")):
            return steps(chat)
        slots.extend(fields["items"]["properties"]["slots"]["items"]["enum"])
        return json.dumps({"fields": [{"name": slot, "slots": [slot]} for slot in slots]})

    model.script = script
    app = await serve(provider="llama.cpp")
    events = await app.run(f"Collect {site.url}/", agent="browser")
    assert (events.status, slots) == ("completed", ["title", "price"])


@pytest.mark.parametrize(("sub_tasks", "is_whole"), [(1, True), (2, False)])
async def test_a_plans_only_sub_task_is_the_errand(serve, model, site, sub_tasks, is_whole):
    site.pages["/"] = FORM
    plan = [*(delegate("browser", f"Find form {n}.") for n in range(sub_tasks)), done()]

    def script(chat):
        if "response_format" not in chat.body:
            return "Booked."
        if "action" not in schema_of(chat)["properties"]:
            return json.dumps(PASS)
        return json.dumps(step(*plan) if "You plan" in chat.system else step(done()))

    model.script, errand = script, f"Book a room for Ann at {site.url}/"
    await (await serve(provider="llama.cpp")).run(errand)
    told = "\n".join(chat.last for chat in model.chats)
    assert f"nothing beyond it: {errand if is_whole else 'Find form 0.'}" in told


async def test_the_planners_guess_at_a_querys_result_is_not_passed_on(serve, model):
    plan = step({"query": {"sql": "SELECT 6 * 7 AS Total"}}, done("It is 205."))
    model.script = lambda chat: json.dumps(plan) if "response_format" in chat.body else "Done."
    assert (await (await serve(provider="llama.cpp")).run("Multiply.")).status == "completed"
    assert "42" in model.chats[-1].last
    assert "It is 205" not in model.chats[-1].last
