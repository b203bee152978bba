import pytest

from handiwork.domain.links import only_address, without_addresses


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("Chart the table at https://a.example/rain?y=2026.", "https://a.example/rain?y=2026"),
        ("See (http://a.example/x), please", "http://a.example/x"),
        ("Read https://a.example/wiki/Tea_(drink)!", "https://a.example/wiki/Tea_(drink)"),
        ("[it](https://a.example/x)", "https://a.example/x"),
        ("打开http://a.example/x，然后画图", "http://a.example/x"),
        ("Open http://a.example/ and read http://a.example/.", "http://a.example/"),
        ("打开http://a.example/x然后画图", None),
        ("Enter https://a.example in the form at https://b.example", None),
        ("Open https://a.example/${Id}", None),
        ("Find the weather", None),
    ],
)
def test_an_address_is_taken_only_when_it_is_certain(text, address):
    assert only_address(text) == address


def test_words_that_follow_an_address_without_a_space_are_kept():
    assert without_addresses("收集https://a.example/2024的前10条") == "收集 的前10条"
