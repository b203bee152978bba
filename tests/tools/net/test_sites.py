import pytest

from handiwork.tools.net.addresses import site_of


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("https://api.example.com.cn/a", "http://WWW.Example.com.cn.:8080", True),
        ("https://a.例子.cn", "https://b.xn--fsqu00a.cn", True),
        ("http://wiki.corp.internal", "http://api.corp.internal", True),
        ("http://localhost:1", "http://localhost:2", True),
        ("https://one.com.cn", "https://two.com.cn", False),
        ("https://one.ne.jp", "https://two.ne.jp", False),
        ("https://ann.github.io", "https://bob.github.io", False),
        ("http://10.0.0.1", "http://10.1.0.1", False),
        ("http://[::1]", "http://[::2]", False),
        ("http://wiki", "http://mail", False),
    ],
)
def test_a_site_is_a_registrable_domain_or_else_a_whole_host(one, other, same):
    assert (site_of(one) == site_of(other)) is same


@pytest.mark.parametrize("url", ["", "about:blank", "data:text/html,a", "http://[", "http://a b"])
def test_an_address_without_a_host_has_no_site(url):
    assert site_of(url) == ""
