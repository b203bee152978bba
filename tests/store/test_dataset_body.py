import zlib

from handiwork.store.dataset_body import pack, unpack
from support.datasets import table


def test_a_long_dataset_and_one_in_the_first_releases_format_come_back_whole():
    dataset = table(["Name", "Size"], [[f"a\n{n * 7919:x}", f"{n}.5"] for n in range(30_000)])
    dataset.id = "d4"
    released = zlib.compress(dataset.model_dump_json(exclude={"totals"}).encode())
    for body in (pack(dataset), released):
        found = unpack(body, "d4")
        assert found == dataset and found.receipts[-1][1].text == "29999.5"
