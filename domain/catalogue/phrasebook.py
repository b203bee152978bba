"""Code says these phrases by key, in a language that it knows."""

from ..language import Language
from .messages import translate
from .tables import phrase_table

# A value with one of these names is an error's message.
_CAUSES = ("cause", "problem", "why")


class Phrases:
    """`say = Phrases("run")` makes `say("zh", "step_limit", steps=5)` give that sentence."""

    def __init__(self, topic: str) -> None:
        self._topic = topic

    def __call__(self, language: Language, key: str, /, *values: object, **named: object) -> str:
        named |= {name: translate(str(named[name]), language) for name in _CAUSES if name in named}
        return phrase_table(self._topic)[key][language == "zh"].format(*values, **named)
