"""Each entry of a file in `phrases/` is [English, Chinese], under a key."""

import json
from functools import cache
from pathlib import Path


@cache
def phrase_table(topic: str) -> dict[str, list[str]]:
    return json.loads((Path(__file__).with_name("phrases") / f"{topic}.json").read_bytes())
