import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from handiwork.api import access, sign_ins
from handiwork.api.server import serve as serve_forever
from handiwork.domain.errors import ConfigError
from handiwork.domain.runs import RunRequest
from handiwork.domain.settings import Settings
from support.cast import Cast, Gate, done
from support.product import START


async def test_beyond_loopback_the_server_needs_a_token():
    with pytest.raises(ConfigError, match="HANDIWORK_TOKEN"):
        await serve_forever(Settings(host="0.0.0.0"))


async def test_the_token_guards_every_route_but_healthz(serve):
    app = await serve(token="open-sesame-1")
    right = {"Authorization": "Bearer open-sesame-1"}
    paths = (await app.get("/openapi.json", headers=right)).json()["paths"]
    statuses = {
        (
            path,
            (
                await app.request(method, path, headers={"Authorization": "Bearer wrong"})
            ).status_code,
        )
        for path, methods in paths.items()
        for method in methods
        if "session" not in path
    }
    assert {(path, status) for path, status in statuses if status != 401} == {("/healthz", 200)}
    assert (await app.get("/api/v1/runs", auth=("anyone", "open-sesame-1"))).is_success


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example:8091"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
async def test_a_web_page_cannot_drive_a_local_server(app, model, headers):
    assert (await app.post(START, json={"message": "x"}, headers=headers)).status_code == 403
    assert (await app.get("/manus/chat?message=x", headers=headers)).status_code == 403
    assert (await app.get("/api/v1/runs")).json() == []


@pytest.mark.parametrize("origin", ["http://localhost:3000", "null"])
async def test_one_setting_lets_another_front_end_in(serve, origin):
    app = await serve(cors_origins=[origin], token="open-sesame-1")
    asking = {
        "Origin": origin,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
    }
    assert (await app.options(START, headers=asking)).is_success
    response = await app.get(
        "/api/v1/runs", headers={"Origin": origin, "Authorization": "Bearer open-sesame-1"}
    )
    assert (response.status_code, response.headers["Access-Control-Allow-Origin"]) == (200, origin)


async def test_the_uis_own_files_need_no_token_and_no_other_file_is_served(serve):
    app = await serve(token="open-sesame-1")
    shell = await app.get("/", headers={"Sec-Fetch-Site": "cross-site"})
    assert "default-src 'self'" in shell.headers["Content-Security-Policy"]
    assert (await app.get("/ui/main.js")).headers["Content-Type"].startswith("text/javascript")
    for path in ("/ui/%2e%2e/ui.py", "/ui/%2e%2e/api/v1/runs", "/ui/"):
        assert (await app.get(path)).status_code == 404


async def test_a_cookie_stands_for_the_token_on_this_origin_until_it_expires(serve, monkeypatch):
    app = await serve(token="open-sesame-1", cors_origins=["*"])

    async def status(**headers):
        return (await app.get("/api/v1/runs", headers=headers)).status_code

    assert (await app.post("/api/v1/session", json={"token": "wrong"})).status_code == 401
    signed_in = await app.post("/api/v1/session", json={"token": "open-sesame-1"})
    cookie = signed_in.headers["Set-Cookie"]
    assert ("HttpOnly" in cookie, "SameSite=lax" in cookie, "sesame" in cookie) == (
        True,
        True,
        False,
    )
    assert [await status(), await status(Origin="http://127.0.0.1:1")] == [200, 401]
    pair = cookie.partition(";")[0]
    for forged in (pair.replace("=", "=9"), pair[:-1], pair.partition(".")[0]):
        assert await status(Cookie=forged) == 401
    app.cookies.clear()
    await app.post("/api/v1/session", json={"token": "open-sesame-1"})
    await app.delete("/api/v1/session", headers={"Cookie": pair})
    assert await status(Cookie=pair) == 401
    monkeypatch.setattr(sign_ins, "SESSION_SECONDS", -1)
    await app.post("/api/v1/session", json={"token": "open-sesame-1"})
    assert (len(app.cookies), await status()) == (1, 401)


async def test_websockets_take_the_cookie_and_are_shut_without_it(serve):
    app = await serve(token="open-sesame-1")
    run = await app.engine.store.runs.create(RunRequest(message="x"))
    signed_in = await app.post("/api/v1/session", json={"token": "open-sesame-1"})
    cookie = {"Cookie": signed_in.headers["Set-Cookie"].partition(";")[0]}
    base = f"ws://127.0.0.1:{app.base_url.port}"
    live = f"{base}/api/v1/runs/{run.id}/browser"
    for headers in ({}, {**cookie, "Origin": "http://127.0.0.1:1"}):
        with pytest.raises(InvalidStatus):
            await connect(live, additional_headers=headers, proxy=None)
    async with connect(live, additional_headers=cookie, proxy=None) as socket:
        assert '"state"' in await socket.recv()
    async with connect(base + access.STOMP_PATH, additional_headers=cookie, proxy=None) as socket:
        await socket.send("CONNECT\n\n\0")
        assert (await socket.recv()).startswith("CONNECTED")


async def test_signing_out_ends_that_browsers_streams_on_every_server_and_no_other(serve, model):
    app, other = [await serve(token="open-sesame-1") for _ in "12"]
    model.script = Cast(browser=[Gate(done())])
    bearer = {"Authorization": "Bearer open-sesame-1"}
    run = await app.engine.start(RunRequest(message="x", ai_agent_id="browser"))
    leaving, staying = [
        (await app.post("/api/v1/session", json={"token": "open-sesame-1"})).headers["Set-Cookie"]
        for _ in "12"
    ]
    cookie = {"Cookie": leaving.partition(";")[0]}
    file = (await app.post("/api/v1/files", files={"file": ("a.txt", b"a")}, headers=bearer)).json()
    opened = await app.get(f"/content/open/{file['id']}", headers=cookie)
    assert opened.headers["Cache-Control"] == "no-store"
    live = f"ws://127.0.0.1:{app.base_url.port}/api/v1/runs/{run.id}/browser"
    async with (
        app.stream("GET", f"/api/v1/runs/{run.id}/events", headers=cookie) as events,
        connect(live, additional_headers=cookie, proxy=None) as socket,
    ):
        value = cookie["Cookie"].partition("=")[2]
        name = sign_ins.cookie_name(other.engine.settings)
        await other.delete("/api/v1/session", headers={"Cookie": f"{name}={value}"})
        assert b'"complete"' not in await events.aread()
        await socket.wait_closed()
    assert (await app.get(f"/content/open/{file['id']}", headers=cookie)).status_code == 401
    assert (await app.get("/api/v1/runs", headers={"Cookie": staying.partition(";")[0]})).is_success
