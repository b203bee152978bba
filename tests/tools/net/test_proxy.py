"""The guard as a real browser meets it. `inner` is a server on loopback that is not allowed."""

import asyncio
import socket

import pytest
from playwright.async_api import Error
from websockets.asyncio.server import serve

from handiwork.domain.settings import Settings
from handiwork.tools.net.guard import Guard
from support.http import Response, Site, free_port
from support.network import until, user_proxy

pytestmark = pytest.mark.whole_browser


@pytest.fixture
def inner():
    inner = Site({"/": "inner"})
    yield inner
    inner.close()


@pytest.fixture
def guard(dns, site):
    site.pages["/"] = "outer"
    return Guard(Settings(), f"Open {site.url}")


@pytest.fixture
async def page(chromium, guard, site):
    async with chromium.context(guard) as context:
        page = await context.new_page()
        await page.goto(site.url)
        yield page


async def test_no_kind_of_request_reaches_a_refused_host(page, guard, site, inner):
    def script(path):
        return Response(f"fetch('{path}')", headers={"Content-Type": "text/javascript"})

    ways = {
        "image": "new Image().src = url",
        "frame": "document.body.appendChild(document.createElement('iframe')).src = url",
        "fetch": "fetch(url, {method: 'POST', mode: 'no-cors'})",
        "redirect": "fetch('/redirect', {mode: 'no-cors'})",
        "beacon": "navigator.sendBeacon(url)",
        "socket": "new WebSocket(url.replace('http', 'ws'))",
        "worker": "new Worker('/worker')",
        "shared": "new SharedWorker('/shared')",
        "service": "navigator.serviceWorker.register('/service')",
        "popup": "open(url)",
    }
    urls = {way: f"http://{way}.localhost:{inner.port}/" for way in ways}
    urls["fetch"] = inner.url
    site.pages |= {f"/{way}": script(urls[way]) for way in ("worker", "shared", "service")}
    site.pages["/redirect"] = Response("", 302, {"Location": urls["redirect"]})
    for way, code in ways.items():
        await page.evaluate(f"url => {{ {code} }}", urls[way])
    await until(lambda: all(map(guard.refusal, urls.values())))
    assert all("blocked" in guard.refusal(url) for url in urls.values())
    assert inner.requests == []


async def test_a_refusal_is_explained_and_ends_when_the_user_names_the_host(page, guard, inner):
    with pytest.raises(Error, match="ERR_SOCKS_CONNECTION_FAILED"):
        await page.goto(inner.url)
    assert "HANDIWORK_ALLOW_HOSTS" in guard.refusal(f"{inner.url}/any/path")
    guard.trust(inner.url)
    await (await page.context.new_page()).goto(inner.url)
    assert inner.hits("/")
    assert guard.refusal(inner.url) is None


async def test_other_failures_are_explained_too(page, guard):
    closed = f"http://127.0.0.1:{free_port()}"
    guard.trust(closed)
    for url, why in ((closed, "refused"), ("http://nowhere.test", "Cannot find the host")):
        await page.evaluate("url => fetch(url).catch(() => {})", url)
        assert why in guard.refusal(url)


async def test_a_name_that_rebinds_after_the_check_is_refused(page, guard, dns, inner):
    url = f"http://evil.test:{inner.port}/"
    dns["evil.test"] = ["93.184.216.34"]
    await guard.check(url)
    dns["evil.test"] = ["127.0.0.1"]
    with pytest.raises(Error):
        await page.goto(url)
    assert "leads to 127.0.0.1" in guard.refusal(url)
    assert inner.requests == []


async def test_allowed_sockets_and_large_bodies_pass_whole(page, guard, site):
    async def echo(connection):
        await connection.send(await connection.recv())

    site.pages["/echo"] = lambda request: Response(request.body)
    upload = "fetch('/echo', {method: 'POST', body: 'x'.repeat(5e6)}).then(r => r.text())"
    assert await page.evaluate(f"{upload}.then(text => text.length)") == 5e6
    async with serve(echo, "127.0.0.1", 0) as server:
        address = f"localhost:{server.sockets[0].getsockname()[1]}"
        guard.trust(address)
        talk = """address => new Promise(done => {
            const socket = new WebSocket('ws://' + address);
            socket.onopen = () => socket.send('你好');
            socket.onmessage = socket.onerror = event => done(event.data);
        })"""
        assert await page.evaluate(talk, address) == "你好"


async def test_webrtc_sends_no_udp(page):
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.setblocking(False)
        gather = """port => new Promise(async done => {
            const peer = new RTCPeerConnection({iceServers: [{urls: 'stun:127.0.0.1:' + port}]});
            peer.onicecandidate = event => done(event.candidate?.candidate);
            peer.createDataChannel('');
            await peer.setLocalDescription();
        })"""
        assert await asyncio.wait_for(page.evaluate(gather, listener.getsockname()[1]), 90) is None
        with pytest.raises(BlockingIOError):
            listener.recv(1)


@pytest.mark.parametrize(
    ("kind", "scheme", "expected"),
    [
        ("http", "http", "CONNECT far.test:80 "),
        ("squid", "http", "POST http://far.test:80/echo "),
        ("socks", "socks5", "SOCKS far.test:80"),
    ],
)
async def test_the_browser_chains_to_the_users_proxy(
    page, site, monkeypatch, kind, scheme, expected
):
    site.pages["/echo"] = lambda request: Response(request.body)
    async with user_proxy(site, kind) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:pass@{proxy.address}")
        await page.goto("http://far.test/")
        post = "body => fetch('/echo', {method: 'POST', body}).then(r => r.text())"
        assert [await page.evaluate(post, body) for body in ("一", "二")] == ["一", "二"]
    head = next(head for head in proxy.heads if head.startswith(expected))
    assert kind == "socks" or "Proxy-Authorization: Basic bWU6cGFzcw==" in head


async def test_a_proxy_that_refuses_is_named_without_its_password(page, guard, site, monkeypatch):
    async with user_proxy(site, "socks") as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://me:wrong@{proxy.address}")
        with pytest.raises(Error):
            await page.goto("http://far.test/")
    assert guard.refusal("http://far.test/") == (
        f"Cannot reach far.test:80 through the proxy {proxy.address} (ALL_PROXY): "
        "Username and password authentication failure."
    )
