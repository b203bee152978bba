import threading

import pytest
from ddgs.exceptions import DDGSException

from handiwork.domain.actions import ActionResult
from handiwork.domain.errors import ActionError, ConfigError
from handiwork.domain.settings import load_settings
from handiwork.llm.tokens import count_tokens
from handiwork.tools.action import action
from handiwork.tools.search import search_web
from support.general import BOCHA_KEY, Agent, bocha, configured, searxng
from support.http import Response, free_port, json_response

PALACE = "https://www.dpm.org.cn/visit"
FROM_BOCHA = {
    "name": "故宫博物院",
    "url": PALACE,
    "snippet": "short",
    "summary": "旺季门票 60 元",
    "datePublished": "2025-02-23T08:18:30+08:00",
}
FROM_SEARXNG = {"title": "Palace", "url": PALACE, "content": "Open daily", "publishedDate": None}
FROM_DDGS = {"title": "Forbidden City", "href": PALACE, "body": "Built in 1420"}


async def test_bocha_results_are_shown_and_count_as_seen(scope, site):
    scope = configured(scope, **bocha(site, [FROM_BOCHA]))
    result = await search_web(scope, " 故宫\n门票 999")
    assert result.text == f"Results from bocha:\n故宫博物院 (2025-02-23)\n{PALACE}\n旺季门票 60 元"
    assert site.requests[0].json()["query"] == "故宫 门票 999"
    [snapshot] = await scope.workspace.snapshots()
    assert PALACE in snapshot.text and "999" not in snapshot.model_dump_json(include={"text"})


async def test_bochas_usual_variable_is_enough(scope, site, monkeypatch):
    monkeypatch.setenv("BOCHA_API_KEY", BOCHA_KEY)
    url = bocha(site, [FROM_BOCHA])["bocha_url"]
    assert PALACE in (await search_web(configured(scope, bocha_url=url), "故宫")).text


async def test_searxng_gets_the_query_as_text_and_the_region(scope, site):
    scope = configured(scope, **searxng(site, [FROM_SEARXNG]), region="GB")
    assert "Open daily" in (await search_web(scope, "a&format=csv #中")).text
    assert site.requests[0].query["q"] == "a&format=csv #中"
    assert site.requests[0].query["language"] == "en-GB"


async def test_ddgs_needs_no_setting(scope, fake_ddgs):
    fake_ddgs.reply = [FROM_DDGS]
    assert "Built in 1420" in (await search_web(scope, "palace")).text
    assert fake_ddgs.calls[0]["region"] == "us-en"


async def test_an_encyclopaedia_cannot_stand_in_for_engines_that_refuse(scope, fake_ddgs):
    fake_ddgs.reply = DDGSException("No results found.")
    with pytest.raises(ActionError, match="FAILED"):
        await search_web(scope, "palace")
    asked = fake_ddgs.calls[0]["backend"].split(",")
    assert "duckduckgo" in asked and not {"auto", "wikipedia", "grokipedia"} & set(asked)


async def test_ddgs_takes_the_configured_proxy(scope, fake_ddgs):
    fake_ddgs.reply = [FROM_DDGS]
    await search_web(configured(scope, proxy="http://proxy.example:3128"), "palace")
    assert fake_ddgs.proxy == "http://proxy.example:3128"


@pytest.mark.parametrize("flags", [{"region": "cn"}, {"allow_domains": ["example.com"]}])
async def test_ddgs_is_left_out_where_it_cannot_or_may_not_go(scope, fake_ddgs, flags):
    with pytest.raises(ActionError):
        await search_web(configured(scope, **flags), "故宫")
    assert not fake_ddgs.calls


async def test_the_configured_order_holds(scope, site):
    both = bocha(site, [FROM_BOCHA]) | searxng(site, [FROM_SEARXNG])
    result = await search_web(configured(scope, **both, search_engines="searxng, bocha"), "x")
    assert "from searxng" in result.text and not site.hits("/v1/web-search")


async def test_an_engine_that_failed_is_passed_over_and_then_not_asked_first(scope, site):
    both = bocha(site) | searxng(site, [FROM_SEARXNG]) | {"bocha_key": "sk-wrong"}
    for query in ("one", "two"):
        assert "from searxng" in (await search_web(configured(scope, **both), query)).text
    assert len(site.hits("/v1/web-search")) == 1


async def test_the_only_engine_is_asked_again_after_a_failure(scope, fake_ddgs):
    agent = Agent(scope, sandbox="monty")
    with pytest.raises(ActionError, match="unreachable"):
        await agent.web_search(query="palace")
    fake_ddgs.reply = [FROM_DDGS]
    assert PALACE in (await agent.web_search(query="palace")).text


async def test_an_engine_that_hangs_meets_a_deadline(scope, fake_ddgs):
    released = threading.Event()
    fake_ddgs.reply = lambda: released.wait() and []
    with pytest.raises(ActionError, match=r"FAILED.*ddgs: no answer within 0\.05 s"):
        await search_web(configured(scope, search_timeout=0.05), "palace")
    released.set()


async def test_finding_nothing_is_not_a_failure(scope, site):
    result = await search_web(configured(scope, **bocha(site)), "xyzzy")
    assert not result.error and result.text.startswith("No results for 'xyzzy' from bocha.")
    assert "ddgs: ConnectError" in result.text


async def test_silence_from_ddgs_is_not_taken_for_no_results(scope, fake_ddgs):
    fake_ddgs.reply = DDGSException("No results found.")
    with pytest.raises(ActionError, match=r"FAILED.*when it is refused"):
        await search_web(scope, "palace")


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        (Response("Forbidden", 403), "add json to search.formats"),
        (Response("<h1>Sign in</h1>"), "not a JSON object"),
        (json_response({"error": "No query"}, 400), "HTTP 400 No query"),
        (json_response({}), "no list of results"),
        (json_response({"results": [], "unresponsive_engines": [["google", "timeout"]]}), "google"),
    ],
)
async def test_searxngs_failures_name_their_cause(scope, site, reply, complaint):
    site.pages["/search"] = reply
    with pytest.raises(ActionError, match=complaint):
        await search_web(configured(scope, searxng_url=f"{site.url}/search"), "x")


async def test_every_engines_failure_is_named_and_the_key_is_not(scope, site):
    settings = bocha(site) | {"searxng_url": f"http://127.0.0.1:{free_port()}"}
    site.pages["/v1/web-search"] = json_response({"message": f"Invalid {BOCHA_KEY}"}, 401)
    with pytest.raises(ActionError, match=r"HANDIWORK_BOCHA_KEY.*searxng: cannot be.*ddgs:") as e:
        await search_web(configured(scope, **settings), "x")
    assert BOCHA_KEY not in str(e.value)


async def test_odd_entries_are_dropped_and_long_ones_fit_one_result(scope, site):
    odd = [None, {"url": "javascript:alert(1)"}, {"url": "http://["}, {"url": 5}]
    long = [
        {"title": "长" * 500, "url": f"{PALACE}/{n // 2}", "content": "文" * 5000}
        for n in range(30)
    ]
    result = await search_web(configured(scope, **searxng(site, odd + long)), "x")
    assert count_tokens(result.text) < 1400 and "of 10)" in result.text
    assert "javascript" not in result.text and result.text.count(f"{PALACE}/0") == 1


async def test_an_mcp_tool_serves_as_an_engine(scope):
    @action(reads_only=True)
    async def mcp_exa__find_pages(environment, terms: str, limit: int = 5):
        return ActionResult(text=f"About {terms}: {PALACE}")

    agent = Agent(scope, extra=[mcp_exa__find_pages], search_mcp_tool="find-pages", sandbox="monty")
    assert (await agent.web_search(query="故宫")).text == f"Results from mcp:\nAbout 故宫: {PALACE}"
    assert PALACE in await agent.seen()


async def test_a_wrong_name_for_the_mcp_tool_is_explained(scope):
    with pytest.raises(ActionError, match="HANDIWORK_SEARCH_MCP_TOOL must name one tool"):
        await Agent(scope, search_mcp_tool="gone", sandbox="monty").web_search(query="x")


async def test_an_empty_query_is_sent_nowhere(scope, fake_ddgs):
    with pytest.raises(ActionError, match="Give a query"):
        await search_web(scope, " ")
    assert not fake_ddgs.calls


@pytest.mark.parametrize(
    ("flags", "url"),
    [
        ({}, "https://www.bing.com/search?q=a%26b+%E4%B8%AD"),
        ({"region": "CN"}, "https://www.baidu.com/s?ie=utf-8&wd=a%26b+%E4%B8%AD"),
        ({"search_page": "http://wiki/?k={query}"}, "http://wiki/?k=a%26b+%E4%B8%AD"),
    ],
)
def test_the_browsers_search_page_follows_the_region(flags, url):
    assert load_settings(**flags).search_page_url("a&b 中") == url


@pytest.mark.parametrize("name", ["region", "search_engines", "search_page", "searxng_url"])
def test_a_wrong_setting_is_named(name):
    with pytest.raises(ConfigError, match=f"HANDIWORK_{name.upper()}"):
        load_settings(**{name: "google"})
