import codecs

import pytest

from handiwork.tools import text as module


def decode(data, content_type=""):
    return module.decode(data, content_type).text


@pytest.mark.parametrize(
    "head",
    [
        '<meta charset="gb2312">',
        "<META HTTP-EQUIV=Content-Type CONTENT='text/html; charset=GB2312'>",
        '<!-- <meta charset="utf-8"> --><meta charset=x-gbk>',
        '<?xml version="1.0" encoding="GBK"?>',
    ],
)
def test_a_page_labelled_gb2312_is_read_as_gb18030(head):
    page = f"{head}朱镕基 喆 𠮷 —"
    assert decode(page.encode("gb18030") + b"\x80", "text/html") == page + "€"


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-1", "cp1252", "“café” €5"),
        ("Shift_JIS", "cp932", "①髙橋"),
        ("euc-kr", "cp949", "똠방각하"),
        ("big5", "big5hkscs", "臺灣嘅"),
        ("no-such-charset", "utf-8", "北京"),
    ],
)
def test_labels_mean_what_they_mean_to_a_browser(label, codec, text):
    assert decode(text.encode(codec), f'text/plain; charset="{label}"') == text


def test_a_mark_beats_the_header_which_beats_the_page():
    page = "<meta charset=big5>北京"
    assert decode(page.encode("gbk"), "text/html; charset=gbk") == page
    assert decode(codecs.BOM_UTF8 + page.encode(), "text/html; charset=gbk") == page
    assert decode(page.encode("utf-16"), "text/html; charset=gbk") == page


@pytest.mark.parametrize(
    ("codec", "text"),
    [
        ("utf-8", "北京"),
        ("utf-8", ""),
        ("gbk", "城市,气温\n北京,3"),
        ("gbk", "品名;单价\n茶;38\n咖啡;45\n"),
        ("gbk", "合计"),
        ("big5", "姓名,金額\n張三,100\n"),
        ("cp932", "名前,金額\n田中,100\n"),
        ("cp1251", "Имя,Сумма\nИван,100\n"),
        ("cp1252", "Müller"),
        ("cp1252", "item,price\ntea,£3\n"),
        ("cp1252", "Name;Betrag\nMüller;12,50 €\n"),
        ("utf-16-be", "name,town\nZoë,Köln\n"),
        ("utf-32", "北京"),
        ("utf-8", "\x1b[31m失败\x1b[0m"),
        pytest.param("utf-8", "x" * 300_000 + "北京", id="late"),
        ("big5", "臺北市今天的天氣晴朗，最高氣溫攝氏二十八度，請注意防曬。"),
        ("cp932", "東京の今日の天気は晴れです。最高気温は二十八度の予想です。"),
        ("cp1252", "Le café est très bon, mais la crème brûlée était déjà froide."),
    ],
)
def test_unlabelled_text_is_recognised(codec, text):
    assert decode(text.encode(codec)) == text


def test_one_damaged_character_does_not_spoil_the_rest():
    assert decode(("北京天气" * 5).encode()[:-1]) == "北京天气" * 4 + "北京天\ufffd"


def test_a_file_may_end_with_the_old_end_of_file_mark():
    assert module.decode_file("城市,气温\r\n".encode("gbk") + b"\x1a").text == "城市,气温\r\n"


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_a_damaged_file_never_passes_as_certain(mark):
    assert module.decode_file(mark + "北京,3\n".encode() * 9 + b"\xff,1\n").is_ambiguous
