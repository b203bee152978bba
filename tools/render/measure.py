"""Estimating how wide text is, and breaking it into lines, without the reader's fonts at hand."""

import re
from unicodedata import east_asian_width

# Shares of the font size, a little above those of Arial.
_WIDTHS = (
    dict.fromkeys("ijl'|", 0.25)
    | dict.fromkeys(" .,:;!/ftI[]", 0.3)
    | dict.fromkeys("r()-°", 0.38)
    | dict.fromkeys("mwMW%@—…“”‘’", 0.95)
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WIDE = "\u2e80-\ud7ff\uf900-\uffef"
# A line may break after each of these. Closing punctuation stays with what it follows.
_UNBROKEN = re.compile(
    rf"[（《“「]*(?:[{_WIDE}]|[^\s{_WIDE}-]+-*|-+[^\s{_WIDE}-]*)[，。、；：！？）》”」]*\s*"
)


def without_controls(text: str) -> str:
    """Drop the characters that XML cannot hold."""
    return _NOT_XML.sub("", text)


def text_width(text: str, size: float = 12) -> float:
    """Return the width of the widest line, in the unit of `size`."""
    return size * max(sum(map(_character_width, line)) for line in text.split("\n"))


def has_chinese(text: str) -> bool:
    return bool(re.search("[\u3400-\u9fff]", text))


def pieces(text: str) -> list[str]:
    """Split text at the places where a line may break."""
    return _UNBROKEN.findall(text)


def wrap(text: str, width: float, size: float = 12, most: int | None = None) -> list[str]:
    """Break text into lines. If there are more than `most`, the last one ends in an ellipsis."""
    lines: list[str] = []
    for paragraph in text.split("\n"):
        line, used = "", 0.0
        for piece in pieces(paragraph):
            for part in piece if text_width(piece.rstrip(), size) > width else [piece]:
                if line and used + text_width(part.rstrip(), size) > width:
                    lines.append(line.rstrip())
                    line, used = "", 0.0
                line, used = line + part, used + text_width(part, size)
        lines.append(line.rstrip())
    if most is None or len(lines) <= most:
        return lines
    last = lines[most - 1]
    while last and text_width(f"{last}…", size) > width:
        last = last[:-1]
    return [*lines[: most - 1], f"{last}…"]


def _character_width(character: str) -> float:
    if character in _WIDTHS:
        return _WIDTHS[character]
    if east_asian_width(character) in "WF":
        return 1
    return 0.73 if character.isupper() else 0.57
