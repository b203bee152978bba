import datetime
import gzip
import ssl
import threading
import zlib
from urllib.parse import quote

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from handiwork.domain.errors import ActionError
from handiwork.domain.settings import Settings
from handiwork.tools.net import fetch as fetch_module
from handiwork.tools.net.cookies import jar_of
from handiwork.tools.net.fetch import fetch, service_client
from handiwork.tools.net.guard import Guard
from support.http import Response, free_port
from support.network import user_proxy


@pytest.fixture
def guard(dns):
    dns["a.test"] = dns["b.test"] = ["127.0.0.1"]
    return Guard(Settings(allow_hosts="127.0.0.1,a.test,b.test"), "")


def cookies_sent(jar, url):
    request = httpx.Request("GET", url)
    jar.set_cookie_header(request)
    return request.headers.get("cookie", "")


def redirect(to, status=302, **headers):
    return Response("", status, {"Location": to, **headers})


async def test_a_gbk_page_comes_back_as_text_after_a_redirect(guard, site):
    page = "<meta charset=gb2312>朱镕基"
    site.pages["/"] = redirect("/新闻.html".encode().decode("latin-1"))
    site.pages[quote("/新闻.html")] = Response(
        page.encode("gbk"), 404, {"Content-Type": "Text/HTML"}
    )
    got = await fetch(guard, site.url)
    assert (got.status, got.media_type, got.name, got.text) == (404, "text/html", "新闻.html", page)
    assert got.url == site.url + quote("/新闻.html")


@pytest.mark.parametrize(
    ("to", "why"),
    [
        ("http://localhost:{port}/inner", "blocked"),
        ("file:///inner", "Only http"),
        ("mailto:a@b.test", "Only http"),
        ("http://[", "not a valid URL"),
        ("/", "redirects more than"),
    ],
)
async def test_every_redirect_is_checked(guard, site, to, why):
    site.pages["/"] = redirect(to.format(port=site.port))
    with pytest.raises(ActionError, match=why):
        await fetch(guard, site.url)
    assert not site.hits("/inner")


async def test_it_connects_to_an_address_that_was_checked(guard, dns, site):
    dns["a.test"] = iter([["::1", "127.0.0.1"]]).__next__  # a second look-up would fail
    await fetch(guard, f"http://a.test:{site.port}/")
    assert site.requests[0].headers["host"] == f"a.test:{site.port}"


async def test_a_certificate_is_checked_against_the_name(guard, site, tmp_path, monkeypatch):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=a.test"), datetime.timedelta(1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("a.test")]), False)
    pem, file = serialization.Encoding.PEM, tmp_path / "a.pem"
    file.write_bytes(
        builder.sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    server, client = (
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
    )
    server.load_cert_chain(file)
    client.load_verify_locations(file)
    monkeypatch.setattr(fetch_module, "tls_context", lambda: client)
    site._server.socket = server.wrap_socket(site._server.socket, server_side=True)
    site.pages["/"] = "private"
    assert "private" in (await fetch(guard, f"https://a.test:{site.port}")).text
    with pytest.raises(ActionError, match=r"Cannot reach b\.test.*certificate"):
        await fetch(guard, f"https://b.test:{site.port}")


async def test_a_fetch_names_the_product_or_what_the_setting_says(guard, site):
    await fetch(guard, site.url)
    await fetch(Guard(Settings(allow_hosts="127.0.0.1", user_agent="Mine/1"), ""), site.url)
    sent = [request.headers["user-agent"] for request in site.requests]
    assert sent == ["Mozilla/5.0 (compatible; Handiwork)", "Mine/1"]


async def test_credentials_stay_with_their_own_host(guard, site):
    site.pages["/1"] = redirect("/2", **{"Set-Cookie": "ticket=t; Path=/"})
    site.pages["/2"] = redirect(f"http://b.test:{site.port}/3")
    cookies = [{"name": "sid", "value": "s", "domain": "a.test", "path": "/"}]
    await fetch(guard, f"http://a.test:{site.port}/1", cookies=cookies, headers={"X-Key": "k"})
    sent = [(r.headers.get("cookie"), r.headers.get("x-key")) for r in site.requests]
    assert sent == [("sid=s", "k"), ("sid=s; ticket=t", "k"), (None, None)]


async def test_an_ambiguous_url_is_checked_as_it_is_sent(guard, site):
    with pytest.raises(ActionError, match=r"localhost.* is blocked"):
        await fetch(guard, f"http://a.test:{site.port}\\@localhost:{site.port}/")
    assert site.requests == []


@pytest.mark.parametrize(
    "url", ["", "a.test/x", "file:///x", "http://", "http://a.test:x", "http://\0"]
)
async def test_a_url_that_cannot_be_fetched_is_an_action_error(guard, url):
    with pytest.raises(ActionError, match=r"Only http|not a valid URL|Cannot request"):
        await fetch(guard, url)


@pytest.mark.parametrize(
    ("cookie", "gets", "does_not"),
    [
        ({}, "http://a.test/", "http://www.a.test/"),
        ({"domain": ".a.test"}, "http://www.a.test/", "http://nota.test/"),
        ({"path": "/app"}, "http://a.test/app/x", "http://a.test/apple"),
        ({"secure": True}, "https://a.test/", "http://a.test/"),
        ({"domain": "localhost", "secure": True}, "http://localhost:81/", "http://a.test/"),
        ({"domain": "127.0.0.1"}, "http://127.0.0.1:81/", "http://127.0.0.2/"),
        ({"domain": "[::1]"}, "http://[::1]:81/", "http://[::2]/"),
    ],
)
def test_a_cookie_goes_only_where_a_browser_would_send_it(cookie, gets, does_not):
    plain = {"name": "n", "value": "v", "domain": "a.test", "path": "/", "expires": -1}
    jar = jar_of([plain | cookie, plain | {"name": "expired", "expires": 1}])
    assert (cookies_sent(jar, gets), cookies_sent(jar, does_not)) == ("n=v", "")


async def test_a_site_sets_and_deletes_only_its_own_cookies(guard, site):
    lines = ["x=1; Domain=b.test", "y=1; Domain=test", "z=1", "keep=1", "z=; Max-Age=0"]
    for n, line in enumerate(lines):
        site.pages[f"/{n}"] = redirect(f"/{n + 1}", **{"Set-Cookie": line})
    site.pages["/5"] = redirect(f"http://b.test:{site.port}/6")
    await fetch(guard, f"http://a.test:{site.port}/0")
    assert [r.headers.get("cookie") for r in site.requests[-2:]] == ["keep=1", None]


async def test_a_cookie_is_sent_as_the_browser_holds_it(guard, site):
    cookies = [{"name": "city", "value": '"北京 a"', "domain": "a.test"}]
    await fetch(guard, f"http://a.test:{site.port}/", cookies=cookies)
    assert site.requests[0].headers["cookie"].encode("latin-1").decode() == 'city="北京 a"'


@pytest.mark.parametrize("headers", [{}, {"Content-Length": 10**12}])
async def test_a_body_without_end_is_stopped_at_the_limit(guard, site, headers):
    site.pages["/"] = Response(iter(lambda: bytes(10_000), None), headers=headers)
    with pytest.raises(ActionError, match="larger than the limit of 50,000"):
        await fetch(guard, site.url, max_bytes=50_000)


@pytest.mark.parametrize(("status", "then"), [(307, ("POST", b'{"q":1}')), (303, ("GET", b""))])
async def test_a_post_is_repeated_only_when_the_redirect_says_so(guard, site, status, then):
    site.pages["/"] = redirect("/next", status)
    await fetch(guard, site.url, method="POST", json={"q": 1})
    assert [(r.method, r.body) for r in site.requests] == [("POST", b'{"q":1}'), then]


@pytest.mark.parametrize(
    ("coding", "pack"),
    [
        ("identity", bytes),
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("deflate", lambda data: zlib.compress(data, wbits=-15)),
        ("gzip, gzip", lambda data: gzip.compress(gzip.compress(data))),
    ],
)
async def test_the_size_limit_counts_decompressed_bytes(guard, site, coding, pack):
    site.pages["/"] = Response(pack(bytes(100_000)), headers={"Content-Encoding": coding})
    assert (await fetch(guard, site.url, max_bytes=100_000)).data == bytes(100_000)
    with pytest.raises(ActionError, match="larger than the limit of 99,999"):
        await fetch(guard, site.url, max_bytes=99_999)


async def test_a_cut_off_body_is_an_error(guard, site):
    site.pages["/"] = Response(gzip.compress(bytes(9999))[:-12], 200, {"Content-Encoding": "gzip"})
    with pytest.raises(ActionError, match="damaged"):
        await fetch(guard, site.url)


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        ('filename="..\\\\..//a b.pdf"', "a b.pdf"),
        (f"filename=x.pdf; filename*=UTF-8''{quote('报告.pdf')}", "报告.pdf"),
        (f"FileName={quote('报告.pdf')}", "报告.pdf"),
        ("filename=" + "年度报告.pdf".encode("gbk").decode("latin-1"), "年度报告.pdf"),
        ("filename=" + "张.pdf".encode().decode("latin-1"), "张.pdf"),
        ("", "get"),
    ],
)
async def test_file_names_are_decoded_and_have_no_folder(guard, site, parameters, name):
    site.pages["/get"] = Response(b"", 200, {"Content-Disposition": f"attachment; {parameters}"})
    assert (await fetch(guard, f"{site.url}/get?id=1")).name == name


async def test_a_silent_or_absent_server_is_named(guard, site):
    release = threading.Event()
    site.pages["/"] = lambda _: release.wait() and "late"
    with pytest.raises(ActionError, match=f"127.0.0.1:{site.port}: no answer in time"):
        await fetch(guard, site.url, timeout=0.1)
    release.set()
    with pytest.raises(ActionError, match=r"Cannot reach 127\.0\.0\.1:\d+: .*refused"):
        await fetch(guard, f"http://127.0.0.1:{free_port()}")


@pytest.mark.parametrize("kind", ["http", "socks"])
async def test_it_goes_through_the_users_proxy(dns, site, kind):
    site.pages["/"] = "far away"
    async with user_proxy(site, kind) as proxy:
        scheme = "socks5" if kind == "socks" else "http"
        guard = Guard(Settings(proxy=f"{scheme}://me:pass@{proxy.address}"), "")
        assert "far away" in (await fetch(guard, "http://far.test/")).text
    assert "far.test" in proxy.heads[0]


async def test_loopback_goes_direct_and_errors_name_the_proxy(dns, site, monkeypatch, settings):
    dead = f"127.0.0.1:{free_port()}"
    monkeypatch.setenv("HTTP_PROXY", f"http://me:hunter22@{dead}")
    for url in (site.url, f"http://localhost:{site.port}"):
        async with service_client(settings, url) as client:
            assert (await client.get(url)).status_code == 404
    named = rf"through the proxy {dead} \(HTTP_PROXY\)"
    async with service_client(settings, "http://far.test") as client:
        with pytest.raises(httpx.ConnectError, match=named):
            await client.get("http://far.test")
    with pytest.raises(ActionError, match=named):
        await fetch(Guard(settings, ""), "http://far.test")
