"""This module turns a dataset into the bytes that are stored, and back.

A body is compressed JSON Lines: the dataset, then a batch of rows to a line, so that neither
direction holds the whole as JSON. A batch is its rows, then its receipts' sources, texts and
verdicts as three flat lists. Version 0.1.0 wrote the first line alone, with all rows in it.
"""

import zlib
from collections.abc import Iterator
from itertools import chain, islice
from operator import itemgetter

from pydantic_core import from_json, to_json

from ..domain.collector import collector_paused
from ..domain.datasets import Dataset, as_receipt
from ..domain.threads import stoppable

_CELLS_A_LINE = 50_000
_READ_BYTES = 100_000


def pack(dataset: Dataset) -> bytes:
    packer = zlib.compressobj(1)
    head = dataset.model_copy(update={"rows": [], "receipts": []})
    parts = [packer.compress(head.model_dump_json().encode())]
    size = _CELLS_A_LINE // max(len(dataset.columns), 1) + 1
    for start in stoppable(range(0, len(dataset.rows), size)):
        receipts = list(chain.from_iterable(dataset.receipts[start : start + size]))
        fields = (list(map(itemgetter(place), receipts)) for place in range(3))
        batch = [dataset.rows[start : start + size], *fields]
        parts.append(packer.compress(b"\n" + to_json(batch, inf_nan_mode="null")))
    return b"".join([*parts, packer.flush()])


@collector_paused()
def unpack(body: bytes, dataset_id: str) -> Dataset:
    lines = stoppable(_lines(body))
    dataset = Dataset.model_validate_json(next(lines))
    dataset.id = dataset_id
    for line in lines:
        rows, *fields = from_json(line)
        receipts = map(as_receipt, zip(*fields, strict=True))
        dataset.rows += rows
        dataset.receipts += [list(islice(receipts, len(row))) for row in rows]
    return dataset


def _lines(body: bytes) -> Iterator[bytes]:
    unpacker, pending = zlib.decompressobj(), []
    for start in range(0, len(body), _READ_BYTES):
        *ended, rest = unpacker.decompress(body[start : start + _READ_BYTES]).split(b"\n")
        for end in ended:
            yield b"".join([*pending, end])
            pending = []
        pending.append(rest)
    yield b"".join(pending)
