"""Code says these phrases by key. Each entry of a file in `phrases/` is [English, Chinese]."""

import json
from functools import cache
from pathlib import Path

from ..language import Language


@cache
def phrase_table(topic: str) -> dict[str, list[str]]:
    return json.loads((Path(__file__).with_name("phrases") / f"{topic}.json").read_bytes())


class Phrases:
    """`say = Phrases("run")` makes `say("zh", "step_limit", steps=5)` give that sentence."""

    def __init__(self, topic: str) -> None:
        self._topic = topic

    def __call__(self, language: Language, key: str, /, *values: object, **named: object) -> str:
        return phrase_table(self._topic)[key][language == "zh"].format(*values, **named)
