import asyncio
import re
import threading

import pytest

from handiwork.tools.mcp import link
from support.http import Response, json_response

STREAM = {"Content-Type": "text/event-stream"}


def answer(message, **result):
    return json_response({"jsonrpc": "2.0", "id": message["id"], "result": result})


@pytest.fixture
def serve(site, connect):
    """Connects to a server with the tool `pay`. `odd` maps a method to its own handler."""

    async def serve(odd, **options):
        def respond(request):
            message = request.json() if request.method == "POST" else {}
            if handler := odd.get(message.get("method")):
                return handler(message)
            if "id" not in message:
                return Response("", 202 if message else 405)
            if message["method"] == "initialize":
                info = {"name": "s", "version": "1"}
                return answer(message, **message["params"], serverInfo=info)
            return answer(message, tools=[{"name": "pay"}])

        site.pages["/mcp"] = respond
        return await connect({"s": {"url": f"{site.url}/mcp", **options}})

    return serve


@pytest.mark.parametrize("refusal", [Response("", 429), json_response({"info": "too fast"})])
async def test_a_refused_ping_leaves_the_call_in_flight_alone(serve, monkeypatch, refusal):
    monkeypatch.setattr(link, "_BUSY_PING", 0.01)
    pings = threading.Semaphore(0)

    def pay(message):
        assert all(pings.acquire(timeout=60) for _ in range(3))
        return answer(message, content=[{"type": "text", "text": "Paid"}])

    run = await serve({"ping": lambda _: pings.release() or refusal, "tools/call": pay})
    assert (await run.call("mcp_s__pay")).text.startswith("Paid")
    assert run.servers.connections["s"].sessions == 1


async def test_a_call_that_timed_out_is_cancelled(serve):
    calls, cancels, cancelled = [], [], threading.Event()

    def pay(message):
        calls.append(message["id"])
        cancelled.wait(60)
        return answer(message)

    def cancel(message):
        cancels.append(message["params"]["requestId"])
        cancelled.set()
        return Response("", 202)

    run = await serve({"tools/call": pay, "notifications/cancelled": cancel}, timeout=1)
    assert "is unknown" in (await run.call("mcp_s__pay")).text
    assert await asyncio.to_thread(cancelled.wait, 60)
    assert cancels == calls


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (json_response({"status": "0", "info": "INVALID_USER_KEY"}), "INVALID_USER_KEY"),
        (json_response({"jsonrpc": "2.0", "id": "other", "result": {}}), "no JSON-RPC"),
        (Response("<html>Sign in</html>"), "no JSON-RPC.*Sign in"),
        (Response("data: hello\n\n", headers=STREAM), "ended without an answer"),
    ],
)
async def test_a_200_that_is_no_answer_is_reported_at_once(serve, response, cause):
    run = await serve({"tools/call": lambda _: response})
    result = await run.call("mcp_s__pay")
    assert result.error and re.search(f"is unknown.*{cause}", result.text)
    run = await serve({"initialize": lambda _: response})
    assert re.search(cause, run.servers.problems[0])


def error(code, status, **more):
    body = {"code": code, "message": "No", **more}
    return lambda m: json_response({"jsonrpc": "2.0", "id": m["id"], "error": body}, status)


@pytest.mark.parametrize(
    ("initialize", "cause"),
    [
        (
            lambda _: Response("", 401, {"WWW-Authenticate": 'Bearer resource_metadata="/meta"'}),
            "wants an OAuth sign-in",
        ),
        (error(-32022, 400, data={"supported": ["2026-07-28"]}), "only a newer version"),
        (error(-32020, 400), "only a newer version"),
        (error(-32601, 404), "only a newer version"),
        (lambda _: Response("", 400), "HTTP 400"),
    ],
)
async def test_a_server_that_wants_what_we_lack_is_named_as_such(serve, initialize, cause):
    run = await serve({"initialize": initialize})
    assert cause in run.servers.problems[0]
