from handiwork.domain.datasets import Source
from handiwork.tools.render.receipts import PageReceipts


def test_a_page_and_a_picture_from_it_are_one_source_whichever_comes_first():
    receipts = PageReceipts({}, "en")
    one, two = (Source(kind="page", location=f"https://sights.example/{n}") for n in (1, 2))
    numbers = [receipts.cite_image("", one.location), receipts.cite(two), receipts.cite(one)]
    assert [*numbers, receipts.cite_image("", two.location)] == [1, 2, 1, 2]
    assert [(entry.kind, bool(entry.time)) for entry in receipts.sources] == [("page", True)] * 2
