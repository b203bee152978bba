"""The language of a request, which its answer and artifacts use too."""

import re
from typing import Literal

from .links import ASCII_ADDRESS

Language = Literal["zh", "en"]

_NOT_PROSE = re.compile(rf"""{ASCII_ADDRESS.pattern}|"[^"]*"|“[^”]*”|「[^」]*」""")


def language_of(text: str) -> Language:
    """Chinese if that is what the sentence is written in, whatever names or URLs it quotes."""
    prose = _NOT_PROSE.sub(" ", text).strip() or text
    characters = len(re.findall(r"[\u3400-\u9fff]", prose))
    # Capitalised words past the first are names, which Chinese sentences borrow freely.
    words = len(re.findall(r"^[A-Za-z]+|(?<![A-Za-z])[a-z]+(?![A-Za-z])", prose))
    return "zh" if characters > words else "en"
