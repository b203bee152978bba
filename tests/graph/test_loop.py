import json
import threading
import time

from handiwork.llm.tokens import count_tokens
from support.cast import Cast, chats_of, click, done, fill, go, step
from support.http import Response, json_response

FORM = "<form action=/found><input name=q aria-label=Keyword><button>Search</button></form>"


async def test_a_batch_runs_in_order_and_stops_at_a_significant_change(app, model, site):
    site.pages.update({"/": FORM, "/found": "<p>Results"})
    batch = [fill("Keyword", "北京 天气"), click("Search"), go(f"{site.url}/never")]
    model.script = Cast(browser=[go(site.url), batch, done("Found.")])
    events = await app.run(agent="browser")
    assert [request.query for request in site.hits("/found")] == [{"q": "北京 天气"}]
    assert not site.hits("/never")
    assert "1 further action(s) of that step were not run" in model.chats[-1].last
    assert (events.status, events.answer) == ("completed", "Found.")


async def test_at_its_limit_a_loop_hands_over_what_it_has(app, model, site):
    site.pages["/"] = lambda request: f"<p>Page {request.query['n']}"

    def script(chat):
        if "last call" in chat.last:
            assert chat.schema == model.chats[-2].schema, "or the provider's cache is missed"
            return step(done("Only two pages were read.", success=False))
        return step(go(f"{site.url}/?n={len(model.chats)}"))

    model.script = script
    events = await app.run(agent="browser", maxStep=2)
    assert (events.status, len(model.chats)) == ("incomplete", 3)
    assert "Only two pages were read." in events.answer
    assert "limit of 2 steps" in events.answer


async def test_a_model_that_repeats_itself_is_told_and_then_stopped(app, model, site):
    site.pages["/"] = "<button>Nothing</button>"
    model.script = Cast(browser=[go(site.url), *[click("Nothing")] * 30])
    events = await app.run(agent="browser", maxStep=30)
    assert events.status == "incomplete"
    assert len(model.chats) < 10
    assert any("Not run: this call" in chat.last for chat in model.chats)
    assert "no progress" in events.answer


async def test_done_after_a_failed_post_is_not_completed_unless_a_retry_worked(app, model, site):
    statuses = iter([500, 500, 200])
    site.pages["/"] = "<button onclick=\"fetch('/save', {method: 'POST'})\">Save</button>"
    site.pages["/save"] = lambda request: Response("", next(statuses))
    model.script = Cast(browser=[go(site.url), click("Save"), done("Saved.")])
    events = await app.run(agent="browser")
    assert events.status == "incomplete"
    assert "/save" in events.of("incomplete_reasons")[0]["content"]
    model.script = Cast(browser=[go(site.url), click("Save"), click("Save"), done("Saved.")])
    assert (await app.run(agent="browser")).status == "completed"


async def test_a_post_that_fails_while_the_model_thinks_counts_too(app, model, site, monkeypatch):
    monkeypatch.setattr("handiwork.tools.browser.traffic._WRITE", 0.1)
    thinking = threading.Event()
    site.pages["/"] = (
        "<button onclick=\"fetch('/save', {method: 'POST'}).then(() => fetch('/seen'))\">Save"
    )
    site.pages["/save"] = lambda request: thinking.wait(30) and Response("", 500)
    site.pages["/seen"] = ""

    def claim_success(chat):
        thinking.set()
        while not site.hits("/seen"):
            time.sleep(0.02)
        time.sleep(0.2)
        return done("Saved.")

    model.script = Cast(browser=[go(site.url), click("Save"), claim_success])
    events = await app.run(agent="browser")
    assert events.status == "incomplete"
    assert "/save" in events.of("incomplete_reasons")[0]["content"]


async def test_a_figure_and_a_url_from_no_source_are_flagged(app, model, site):
    site.pages["/"] = "<p>Tea costs 38 yuan, coffee 45 yuan."
    answer = "Tea costs 38 yuan and coffee 54 yuan, says https://example.com/menu"
    model.script = Cast(browser=[go(site.url), done(answer)])
    events = await app.run(agent="browser")
    assert events.of("summary_overview")[0]["data"]["flagged"] == [
        "54 yuan",
        "https://example.com/menu",
    ]


async def test_prose_for_which_nothing_was_read_gets_one_note_instead_of_marks(app, model):
    model.script = Cast(summary="Read for 45 minutes, then learn 120 words.")
    answer = (await app.run("Plan my evening.")).answer
    assert answer.startswith("Read for 45 minutes, then learn 120 words.")
    assert "its figures are the model's own" in answer


async def test_a_model_that_talks_nonsense_ends_the_run_as_incomplete(app, model):
    model.script = lambda chat: "banana"
    assert (await app.run()).status == "incomplete"
    assert (await app.run(agent="tools")).status == "incomplete"


async def test_a_page_that_the_content_filter_refuses_is_left_out(app, model, site):
    site.pages.update({"/bad": "<p>FORBIDDEN", "/good": "<p>Fine"})
    cast = Cast(browser=[go(f"{site.url}/bad"), go(f"{site.url}/good"), done("Read one.")])
    refusal = json_response({"error": {"message": "Content Exists Risk"}}, 400)
    model.script = lambda chat: refusal if "FORBIDDEN" in chat.text else cast(chat)
    events = await app.run(agent="browser")
    assert events.status == "completed"
    assert f"content filter refused {site.url}/bad" in events.answer


async def test_sixteen_thousand_tokens_hold_a_long_run_on_a_full_page(serve, model, site):
    app = await serve(context_tokens=16_000)
    site.pages["/"] = lambda r: "".join(
        f"<a href=#{n}>第{n}条新闻{r.query['n']}</a> " for n in range(600)
    )

    def script(chat):
        last = len(model.chats) == 16
        action = done() if last else go(f"{site.url}/?n={len(model.chats)}")
        return step(action, memory="记住这些内容。" * 60)

    model.script = script
    assert (await app.run("读新闻", agent="browser")).status == "completed"
    sizes = [count_tokens(chat.text + json.dumps(chat.schema)) for chat in model.chats]
    assert max(sizes) + 4096 <= 16_000
    assert "condensed to fit" in model.chats[-1].text
    assert "读新闻" in model.chats[-1].text


async def test_a_secret_is_typed_on_its_site_and_stored_nowhere(app, model, site, tmp_path):
    from handiwork.tools.secrets import add_secret

    await add_secret(app.engine.store, "pin", "127.0.0.1", "s3same-0pen")
    site.pages.update({"/": FORM, "/found": lambda r: f"<p>You typed {r.query['q']}"})
    model.script = Cast(
        browser=[go(site.url), [fill("Keyword", "{{secret:pin}}"), click("Search")]]
    )
    events = await app.run("My pin is s3same-0pen.", agent="browser")
    assert site.hits("/found")[0].query == {"q": "s3same-0pen"}
    assert "You typed {{secret:pin}}" in chats_of(model, "browser")[-1].last
    stored = b"".join(p.read_bytes() for p in (tmp_path / "home").rglob("*") if p.is_file())
    assert "s3same" not in json.dumps([events, [c.body for c in model.chats]]) + stored.decode(
        "latin-1"
    )


async def test_a_limit_on_tokens_ends_the_run_with_what_it_has(serve, model):
    app = await serve(max_run_tokens=100)
    model.script = Cast(worker=[{"current_time": {}}] * 5)
    events = await app.run(agent="tools")
    assert (events.status, len(model.chats)) == ("incomplete", 1)
    assert "HANDIWORK_MAX_RUN_TOKENS" in events.answer
