"""The guard only classifies: none of these tests opens a connection."""

from ipaddress import IPv4Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handiwork.domain.addresses import canonical_host, endpoint_of
from handiwork.domain.errors import ActionError, ConfigError
from handiwork.domain.settings import Settings, load_settings
from handiwork.tools.net import guard as guard_module
from handiwork.tools.net.guard import Guard

PUBLIC = "93.184.216.34"

pytestmark = pytest.mark.usefixtures("dns")


async def verdict(url, message="", **settings):
    try:
        await Guard(Settings(**settings), message).check(url)
    except ActionError as error:
        return str(error)
    return "allowed"


@pytest.mark.parametrize(
    ("kind", "hosts"),
    [
        ("loopback", "127.0.0.1 127.9.9.9 localhost LOCALHOST. a.localhost 0.0.0.0 0 [::1] [::]"),
        ("loopback", "2130706433 0x7f000001 0177.0.0.1 127.1 %31%32%37.0.0.1 １２７。０。０。１"),
        ("loopback", "[::ffff:127.0.0.1] [::ffff:7f00:1] [64:ff9b::7f00:1] [2002:7f00:1::]"),
        ("loopback", "good.test@127.0.0.1 127.0.0.1\\@good.test 127.0.0.1#@good.test"),
        ("private", "10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 198.18.0.1 224.0.0.1 240.0.0.1"),
        ("private", "[fd00::1] [fec0::1] [ff02::1] [::10.0.0.1] 192.0.0.192 255.255.255.255"),
        ("link-local", "169.254.1.1 [fe80::1] [fe80::1%25eth0] [::ffff:169.254.1.1]"),
    ],
)
async def test_inward_addresses_are_refused_in_every_spelling(kind, hosts):
    for host in hosts.split():
        refusal = await verdict(f"http://{host}/")
        assert f"{kind} address" in refusal, host
        assert "HANDIWORK_ALLOW_HOSTS" in refusal


@given(st.integers(0, 2**32 - 1))
def test_every_numeric_spelling_of_an_address_means_that_address(number):
    a, b, c, d = number.to_bytes(4)
    spellings = [number, hex(number), f"0{a:o}.{b:#x}.{c}.{d}.", f"{a}.{number % 2**24}"]
    assert {canonical_host(str(x)) for x in spellings} == {str(IPv4Address(number))}


@given(st.text("ab1.:[]%@\\/x0 例。\t", max_size=14))
def test_any_host_is_either_rejected_or_has_one_stable_spelling(text):
    try:
        target = endpoint_of(f"http://{text}")
    except ValueError:
        return
    assert endpoint_of(f"http://{target}") == target


@pytest.mark.parametrize("host", [PUBLIC, "[2606:2800:220:1::1]", "good.test", "例子.test"])
async def test_public_hosts_are_allowed(dns, host):
    dns["good.test"] = dns["xn--fsqu00a.test"] = [PUBLIC]
    assert await verdict(f"HTTPS://{host}/") == "allowed"


@pytest.mark.parametrize(
    "url",
    ["file:///a", " JavaScript:1", "data:,a", "chrome://gpu", "view-source:http://a", "a.test", ""],
)
async def test_only_http_is_allowed(url):
    assert "Only http:// and https://" in await verdict(url)


@pytest.mark.parametrize("rest", ["", "a:99999", "[::1", "a b", "1.2.3.4.5", "a..b", "/a", "a\0b"])
async def test_a_malformed_url_is_named_as_such(rest):
    assert "not a valid URL" in await verdict(f"http://{rest}")


async def test_a_name_is_judged_by_its_addresses(dns):
    dns.update({"in.test": ["10.1.2.3"], "both.test": ["127.0.0.1", PUBLIC]})
    assert "leads to 10.1.2.3" in await verdict("http://in.test")
    assert "Cannot find the host" in await verdict("http://nowhere.test")
    assert (await Guard(Settings(), "").route_url("http://both.test")).addresses == (PUBLIC,)


async def test_names_work_behind_a_fake_ip_resolver(dns):
    dns["good.test"] = ["198.18.0.7"]
    assert await verdict("http://good.test") == "allowed"


@pytest.mark.parametrize(
    ("entry", "allowed", "refused"),
    [
        ("127.0.0.1", "127.1:5000", "loop.test"),
        ("localhost:3000", "localhost:3000", "localhost:3001"),
        ("http://wiki.corp.test/", "wiki.corp.test:81", "10.0.0.5"),
        ("*.corp.test", "wiki.corp.test", "loop.test"),
        ("10.0.0.0/24", "wiki.corp.test", "10.0.1.1"),
        ("::1", "[::1]:5000", "127.0.0.1"),
    ],
)
async def test_allow_hosts_opens_what_it_lists_and_no_more(dns, entry, allowed, refused):
    dns.update({"wiki.corp.test": ["10.0.0.5"], "loop.test": ["127.0.0.1"]})
    assert await verdict(f"http://{allowed}", allow_hosts=entry) == "allowed"
    assert "blocked" in await verdict(f"http://{refused}", allow_hosts=entry)


@pytest.mark.parametrize(
    ("message", "url"),
    [
        ("打开http://127.0.0.1:3000/a，然后总结", "http://127.0.0.1:3000/b"),
        ("看看localhost：3000的首页", "http://localhost:3000"),
        ("Read 192.168.1.5:8080.", "http://192.168.1.5:8080"),
        ("Read (https://me:pw@10.0.0.1)", "https://10.0.0.1/"),
        ("Read http://[::1]:3000/", "http://[::1]:3000"),
        ("Go...http://10.0.0.1:81", "http://10.0.0.1:81"),
        ("1.http://10.0.0.1:81", "http://10.0.0.1:81"),
        ("URL:10.0.0.1:81", "http://10.0.0.1:81"),
    ],
)
async def test_the_users_message_opens_a_host_only_on_a_loopback_server(message, url):
    assert await verdict(url, message) == "allowed"
    assert "blocked" in await verdict(url, message, host="0.0.0.0")


@pytest.mark.parametrize(
    ("message", "url"),
    [
        ("http://127.0.0.1:3000", "http://127.0.0.1:300"),
        ("http://127.0.0.1:3000", "http://127.0.0.1"),
        ("http://110.0.0.1:81", "http://10.0.0.1:81"),
        ("http://10.0.0.1:81@good.test/", "http://10.0.0.1:81"),
        ("http://10.0.0.1.good.test/", "http://10.0.0.1"),
        ("http://good.test/?next=http://10.0.0.1:81", "http://10.0.0.1:81"),
        ("What is 10.0.0.1?", "http://10.0.0.1"),
        ("Wake me at 0:22", "http://0.0.0.0:22"),
    ],
)
async def test_a_message_opens_nothing_that_it_does_not_name(message, url):
    assert "blocked" in await verdict(url, message)


async def test_a_later_message_counts_too():
    guard = Guard(Settings(), "Read my wiki")
    guard.trust("It is at http://10.0.0.5:81")
    assert (await guard.route_url("http://10.0.0.5:81")).addresses == ("10.0.0.5",)


@pytest.mark.parametrize("inward", ["127.0.0.1", "10.0.0.1"])
async def test_a_named_public_site_cannot_rebind_inwards(dns, inward):
    guard = Guard(Settings(), "Summarise http://evil.test:3000/")
    dns["evil.test"] = [PUBLIC]
    await guard.check("http://evil.test:3000/")
    dns["evil.test"] = [inward]
    with pytest.raises(ActionError, match="blocked"):
        await guard.check("http://evil.test:3000/")


async def test_a_named_site_never_leads_to_a_link_local_address(dns):
    dns["evil.test"] = ["169.254.1.1"]
    assert "link-local" in await verdict("http://evil.test", "Read http://evil.test")


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "127.2", "0", "[::1]", "[::ffff:7f00:1]", "loop.test"]
)
async def test_nothing_opens_handiworks_own_api(dns, host):
    dns["loop.test"] = ["127.0.0.1"]
    url = f"http://{host}:9000/api/v1/runs"
    everything = "0.0.0.0/0,::/0"
    assert "own API" in await verdict(url, url, port=9000, allow_hosts=everything)
    assert await verdict(url, port=9001, allow_hosts=everything) == "allowed"


async def test_the_own_api_is_known_by_its_interfaces_and_public_url(dns, monkeypatch):
    monkeypatch.setattr(
        guard_module, "is_this_machine", lambda a: a.is_loopback or str(a) == "10.0.0.2"
    )
    dns["agent.test"] = dns["neighbour.test"] = [PUBLIC]
    server = {"host": "0.0.0.0", "public_url": "https://agent.test", "allow_hosts": "10.0.0.0/8"}
    for url in ("http://10.0.0.2:8091", "https://Agent.test./x", f"https://{PUBLIC}"):
        assert "own API" in await verdict(url, **server)
    for url in ("http://10.0.0.3:8091", "https://neighbour.test"):
        assert await verdict(url, **server) == "allowed"


async def test_the_browsers_debugging_port_is_refused():
    settings = {"cdp_url": "http://127.0.0.1:9222", "allow_hosts": "localhost"}
    assert "debugging port" in await verdict("http://localhost:9222/json", **settings)


async def test_domain_lists_cover_subdomains_and_deny_wins(dns):
    dns.update({name: [PUBLIC] for name in ("a.test", "www.a.test", "nota.test")})
    lists = {"allow_domains": "a.test", "deny_domains": "ads.a.test", "allow_hosts": "10.0.0.1"}
    for host in ("a.test", "www.a.test", "10.0.0.1"):
        assert await verdict(f"http://{host}", **lists) == "allowed"
    assert "ALLOW_DOMAINS" in await verdict("http://nota.test", "http://nota.test", **lists)
    assert "DENY_DOMAINS" in await verdict("http://x.ADS.a.test.", **lists)
    assert "DENY_DOMAINS" in await verdict("http://a.test", deny_domains=f"{PUBLIC}/24")


async def test_an_upstream_proxy_gets_only_names_that_do_not_lead_inwards(dns, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "127.0.0.1:7890")
    monkeypatch.setenv("no_proxy", ".direct.test")
    dns.update({"in.test": ["10.0.0.1"], "both.test": [PUBLIC, "10.0.0.2"]})
    dns["a.direct.test"] = [PUBLIC]
    guard = Guard(Settings(allow_hosts="in.test"), "")
    assert "HTTPS_PROXY" in str((await guard.route_url("https://unknown-here.test")).upstream)
    assert (await guard.route_url("https://a.direct.test")).upstream is None
    assert (await guard.route_url("https://in.test")).addresses == ("10.0.0.1",)
    assert "10.0.0.2" in await verdict("https://both.test")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("allow_hosts", "*"),
        ("allow_hosts", "a.test:port"),
        ("deny_domains", "a.test，b.test"),
        ("deny_domains", "a.test/admin"),
        ("proxy", "ftp://me:hunter22@a.test"),
    ],
)
def test_a_setting_that_cannot_work_is_named(name, value):
    with pytest.raises(ConfigError, match=f"HANDIWORK_{name.upper()}") as caught:
        load_settings(**{name: value})
    assert "hunter22" not in str(caught.value)
