import asyncio
import base64
import logging
import re
import time
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
from bs4 import BeautifulSoup

from handiwork.domain.actions import Call
from handiwork.domain.errors import ActionError
from handiwork.domain.settings import Settings
from handiwork.tools.maps import pacing
from handiwork.tools.maps.toolkit import MapToolkit, map_available
from handiwork.tools.render.document import publish_document
from handiwork.tools.render.pictures import qr_uri
from support import amap as sample
from support.http import Response, json_response
from support.npm import needs_npm

DRIVING, STATIC = "/v3/direction/driving", "/v3/staticmap"


@pytest.fixture
def amap(monkeypatch):
    monkeypatch.setattr(pacing, "_GAP", 0)
    monkeypatch.setattr(pacing, "_RETRY_WAITS", (0, 0, 0))
    amap = sample.SampleAmap()
    yield amap
    amap.close()


@pytest.fixture
async def equip(scope, amap):
    made = []

    def equip(language="en", **changes):
        settings = Settings(**{**amap.settings, **changes})
        made.append(MapToolkit(replace(scope, settings=settings, language=language)))
        return made[-1]

    yield equip
    for toolkit in made:
        await toolkit.close()


async def act(toolkit, name, **arguments):
    (action,) = (action for action in await toolkit.actions() if action.name == name)
    return await action.run(await toolkit.open("t1"), **action.validate(arguments))


async def route(toolkit, **changes):
    return await act(toolkit, "route", **{"origin": "天安门", "destination": "颐和园", **changes})


async def datasets(scope, result):
    return [await scope.workspace.dataset(name) for name in result.datasets]


def test_maps_are_offered_only_with_a_key(monkeypatch, tmp_path):
    assert not map_available(Settings())
    (tmp_path / ".env").write_text("AMAP_MAPS_API_KEY=usual", encoding="utf-8")
    assert map_available(Settings())
    monkeypatch.setenv("HANDIWORK_AMAP_KEY", "ours")
    assert Settings().amap_key.get_secret_value() == "ours"


@needs_npm
class TestWithSampleAmap:
    async def test_every_tool_of_the_package_is_an_action_that_needs_no_approval(
        self, equip, scope
    ):
        toolkit = equip()
        actions, environment = await toolkit.actions(), await toolkit.open("t1")
        tools = [f"mcp_amap__{tool['name']}" for tool in sample.package_tools()]

        assert [action.name for action in actions] == ["route", *tools]
        for action in actions:
            assert action.reads_only
            assert (await environment.inspect(Call(name=action.name))).risk is None
        (days,) = await datasets(scope, await act(toolkit, "mcp_amap__maps_weather", city="北京"))
        assert days.rows[0] == ["2026-05-01", "晴", 26, 13]
        (found,) = await datasets(scope, await act(toolkit, "mcp_amap__maps_geo", address="天安门"))
        assert sample.TIANANMEN in found.rows[0]

    async def test_a_route_has_distance_time_every_step_and_receipts(self, equip, scope):
        result = await route(equip("zh"))

        overview, steps = await datasets(scope, result)
        (snapshot,) = await scope.workspace.snapshots()
        assert overview.rows[0][:4] == ["天安门", "颐和园", 19.1, 40]
        assert [(c.name, c.unit) for c in overview.columns[2:4]] == [
            ("距离", "公里"),
            ("用时", "分钟"),
        ]
        assert [receipt.text for receipt in overview.receipts[0][2:4]] == ["19130", "2394"]
        assert [row[1] for row in steps.rows] == sample.INSTRUCTIONS
        assert steps.rows[7] == [8, "向西行驶240米左转", None, 240, 47]
        for row in overview.receipts + steps.receipts:
            assert all(receipt.text in snapshot.text for receipt in row)
        picture = await scope.workspace.file(*result.files)
        for needed in ("19.1 公里", "{{d1[1].距离}}", '"d2"', picture.name, overview.rows[0][4]):
            assert needed in result.text

    @pytest.mark.parametrize(
        ("mode", "in_link", "minutes"),
        [
            ("driving", "car", 40),
            ("walking", "walk", 255),
            ("cycling", "ride", 80),
            ("transit", "bus", 63),
        ],
    )
    @pytest.mark.parametrize("rest", [True, False])
    async def test_every_mode_works_with_or_without_rest(
        self, equip, scope, amap, mode, in_link, minutes, rest
    ):
        result = await route(equip(amap_rest_url=amap.url + ("" if rest else "/gone")), mode=mode)

        overview, steps = await datasets(scope, result)
        cells = dict(zip((c.name for c in overview.columns), overview.rows[0], strict=True))
        assert cells["Time"] == minutes
        assert parse_qs(urlsplit(cells["Open in AMap"]).query)["mode"] == [in_link]
        assert (bool(result.files), bool(result.warnings)) == (rest, not rest)
        if mode == "transit":
            assert steps.rows[1][3:6] == ["西单", "西苑", 16700]
            assert len(steps.rows) == 3
            # The tool gives only the distance on foot between the ends, which is not the route's.
            assert ("Distance" in cells) == rest

    @pytest.mark.parametrize(
        ("language", "figures"), [("en", ["19.1 km", "40 min"]), ("zh", ["19.1 公里", "40 分钟"])]
    )
    async def test_the_references_in_the_result_make_a_whole_page(
        self, equip, scope, language, figures
    ):
        result = await route(equip(language), destination=f"{sample.SUMMER_PALACE} 颐和园 (东宫门)")
        *references, steps = re.findall(r"^- [^:]+: (.+)$", result.text, re.MULTILINE)
        table = f"```table\n{re.search('{.+}', steps)[0]}\n```"
        markdown = "\n\n".join([*references, table])

        made = await publish_document(
            replace(scope, language=language), None, "Route", markdown, ["html"]
        )

        html = (await scope.workspace.read(await scope.workspace.file(*made.files))).decode()
        page = BeautifulSoup(html, "html.parser").article
        link = (await datasets(scope, result))[0].rows[0][-1]
        picture = await scope.workspace.read(await scope.workspace.file(*result.files))
        shown = "".join(page.get_text().split())
        assert made.warnings == []
        for text in (*figures, *sample.INSTRUCTIONS):
            assert text.replace(" ", "") in shown
        assert page.find("a", href=link)
        assert page.find("img", src=qr_uri(link))
        assert page.find("img", src=f"data:image/png;base64,{base64.b64encode(picture).decode()}")
        assert sample.KEY not in html

    async def test_the_map_is_drawn_only_from_returned_points(self, equip, amap):
        await route(equip())
        returned = [
            point for step in sample.sample_steps() for point in step["polyline"].split(";")
        ]
        (drawn,) = sample.drawn_lines(*amap.hits(STATIC))
        assert (drawn[0], drawn[-1]) == (sample.TIANANMEN, sample.SUMMER_PALACE)
        assert drawn == sorted(drawn, key=returned.index)
        assert len(drawn) == 200 < len(returned)

    @pytest.mark.parametrize(("kept", "lines"), [([], 0), ([0, 1, 5], 2), ([0, 2, 4, 6, 8], 0)])
    async def test_missing_geometry_is_never_filled_in(self, equip, amap, kept, lines):
        steps = [
            step if place in kept else {**step, "polyline": []}
            for place, step in enumerate(sample.sample_steps())
        ]
        path = {"distance": "19130", "duration": "2394", "steps": steps}
        amap.pages[DRIVING] = json_response({"status": "1", "route": {"paths": [path]}})
        result = await route(equip())
        assert sum(len(sample.drawn_lines(hit)) for hit in amap.hits(STATIC)) == lines
        assert bool(result.files) == bool(lines)

    @pytest.mark.parametrize(
        ("answer", "cause"),
        [
            (sample.refusal(f"DAILY_QUERY_OVER_LIMIT {sample.KEY}"), "DAILY_QUERY_OVER_LIMIT ***"),
            (Response("", 500), "HTTP 500"),
            (Response(b"\x89PNG broken", headers={"Content-Type": "image/png"}), "with an image"),
        ],
    )
    async def test_without_an_image_the_route_stands_and_says_why(self, equip, amap, answer, cause):
        amap.pages[STATIC] = answer
        result = await route(equip())
        assert (result.files, len(result.datasets)) == ([], 2)
        assert cause in result.text
        assert cause in result.warnings[0]

    async def test_the_key_is_neither_stored_nor_logged(self, equip, scope, caplog):
        caplog.set_level(logging.DEBUG)
        result = await route(equip())
        stored = [await scope.workspace.snapshots(), await scope.workspace.files()]
        assert sample.KEY not in f"{result} {stored} {await datasets(scope, result)} {caplog.text}"

    async def test_unwrapped_answers_and_a_failing_search_still_give_a_route(
        self, equip, scope, amap, monkeypatch
    ):
        answer = sample._answer

        def as_hosted(tool, arguments):
            if tool == "maps_text_search":
                return "USER_DAILY_QUERY_OVER_LIMIT"
            (inner,) = answer(tool, arguments).values()
            return {"results": inner} if tool == "maps_geo" else inner

        monkeypatch.setattr(sample, "_answer", as_hosted)
        amap.pages[DRIVING] = sample.refusal("USERKEY_PLAT_NOMATCH")
        result = await route(equip())
        assert (await datasets(scope, result))[0].rows[0][2:4] == [19.1, 40]
        assert "USERKEY_PLAT_NOMATCH" in result.warnings[0]

    async def test_a_wrong_key_is_reported_to_user_and_model(self, equip):
        toolkit = equip(amap_key="wrong-key")
        with pytest.raises(ActionError, match="HTTP 401; check its key"):
            await route(toolkit)
        assert "amap could not start" in toolkit.problems[0]
        assert toolkit.problems[0] in (await (await toolkit.open("t1")).observe()).text

    async def test_a_name_stays_a_name_in_the_link(self, equip, scope):
        result = await route(equip(), origin=f"{sample.TIANANMEN.replace(',', '，')} A&B, #1")
        link = urlsplit((await datasets(scope, result))[0].rows[0][-1])
        assert (link.netloc, link.path) == ("uri.amap.com", "/navigation")
        assert parse_qs(link.query)["from"] == [f"{sample.TIANANMEN},A&B  #1"]
        assert parse_qs(link.query)["to"] == [f"{sample.SUMMER_PALACE},颐和园"]

    @pytest.mark.parametrize(
        ("changes", "location"),
        [
            ({"origin": "鼓楼", "city": "北京"}, "116.395937,39.940781"),
            ({"origin": "故宫博物院"}, "116.397029,39.917839"),
            ({"origin": "北京"}, "116.407387,39.904179"),
            ({"origin": "北京示例书店"}, "116.316833,39.983424"),
        ],
    )
    async def test_namesakes_landmarks_cities_and_shops_are_told_apart(
        self, equip, amap, changes, location
    ):
        with pytest.raises(ActionError, match="no driving route"):
            await route(equip(), **changes)
        assert amap.hits(DRIVING)[0].query["origin"] == location

    @pytest.mark.parametrize(
        ("origin", "cause"),
        [("Atlantis", "No place called"), ("39.9,116.4", "longitude comes first"), (" ", "empty")],
    )
    async def test_a_bad_place_is_refused_with_its_cause(self, equip, origin, cause):
        with pytest.raises(ActionError, match=cause):
            await route(equip(), origin=origin)


@needs_npm
async def test_a_request_that_came_too_fast_is_made_again(scope, amap, equip):
    def every_other(page, refuse):
        tries = []

        def respond(request):
            if request.path == "/mcp" and b"tools/call" not in request.body:
                return page(request)
            tries.append(request)
            return page(request) if len(tries) % 3 == 0 else refuse(request)

        return respond

    def tool_error(request):
        text = {"type": "text", "text": "API 调用失败：CUQPS_HAS_EXCEEDED_THE_LIMIT"}
        result = {"content": [text], "isError": True}
        return json_response({"jsonrpc": "2.0", "id": request.json()["id"], "result": result})

    rest_error = json_response({"status": "0", "info": "Too fast", "infocode": "10019"})
    amap.pages["/mcp"] = every_other(amap.pages["/mcp"], tool_error)
    amap.pages[DRIVING] = every_other(amap.pages[DRIVING], lambda _: rest_error)
    result = await route(equip())
    assert len(result.datasets) == 2 and len(amap.hits(DRIVING)) == 3


async def test_requests_with_one_key_take_turns(monkeypatch):
    monkeypatch.setattr(pacing, "_GAP", 0.05)

    async def request():
        return time.monotonic()

    start = time.monotonic()
    times = await asyncio.gather(*(pacing.paced("own key", request, str) for _ in range(4)))
    assert all(at - start >= 0.045 * n for n, at in enumerate(sorted(times)))
