"""A finished English message is put into a reader's words by the templates that it was made from.

Messages are stored, nested in each other and read by the model, so they stay English until they
are shown. The result is only for showing: no code may decide anything by it.
"""

import json
import re
from functools import cache
from pathlib import Path
from string import Formatter
from typing import NamedTuple

from ..language import Language
from .tables import phrase_table

_CHINESE = sorted(Path(__file__).with_name("zh").glob("*.json"))
_JOINT = re.compile(r"(?<=[.?!;:]) +|(?<=[。：])(?=[A-Za-z])")
_MARKS = {".": "。", ";": "；", ":": "："}
# Past these, a line is a page's or a program's text, and the search would be slow.
_LONGEST_LINE = 2000
_MOST_JOINTS = 24
_DEEPEST = 4
_TOPICS_OF_MESSAGES = ("run", "replay", "rows")
_SHORTEST_SENTENCE = 12


class _Template(NamedTuple):
    literals: list[str]
    """A value stands between each two."""
    wording: str

    def values_in(self, text: str) -> list[str] | None:
        first, *rest = self.literals
        if not rest:
            return [] if text == first else None
        if not (text.startswith(first) and text[len(first) :].endswith(rest[-1])):
            return None
        text, values = text[len(first) :].removesuffix(rest[-1]), []
        for literal in rest[:-1]:
            value, found, text = text.partition(literal) if literal else ("", True, text)
            if not found:
                return None
            values.append(value)
        return [*values, text]


class _Reading(NamedTuple):
    known: int
    """So many characters were a template's own. The reading with the most wins."""
    text: str


@cache
def translations(name: str = "*") -> dict[str, str | None]:
    """Return the Chinese for each English template. None marks one that no person is shown."""
    files = [file for file in _CHINESE if name in ("*", file.stem)]
    return {key: value for file in files for key, value in json.loads(file.read_bytes()).items()}


@cache
def web_wordings() -> dict[str, list[str]]:
    """Return [English, Chinese] for each template that would send a web user to a terminal."""
    return json.loads(Path(__file__).with_name("web.json").read_bytes())


def translate(text: str, language: Language, *, web: bool = False) -> str:
    """Return the text in that language. What no template fits stays as it is."""
    templates = _templates(language, web)
    return "\n".join(_line(line, templates, language) for line in text.split("\n"))


@cache
def _templates(language: Language, web: bool) -> list[_Template]:
    wordings = _sentences() | translations() if language == "zh" else {}
    if web:
        wordings |= {key: both[language == "zh"] for key, both in web_wordings().items()}
    # A message loses its full stop when it is quoted in another, so none is needed to match.
    return [
        _Template(_literals(english.removesuffix(".")), wording.rstrip(".。"))
        for english, wording in wordings.items()
        if wording
    ]


def _sentences() -> dict[str, str | None]:
    """Return the longer phrases as templates, for a Chinese reader of an English errand's run."""
    found: dict[str, str | None] = {}
    for topic in _TOPICS_OF_MESSAGES:
        for english, chinese in phrase_table(topic).values():
            names = [name for _, name, _, _ in Formatter().parse(english) if name is not None]
            if len("".join(_literals(english))) >= _SHORTEST_SENTENCE and all(names):
                found[english] = chinese.format_map({n: f"{{{names.index(n)}}}" for n in names})
    return found


def _literals(template: str) -> list[str]:
    literals = [""]
    for literal, field, _, _ in Formatter().parse(template):
        literals[-1] += literal
        if field is not None:
            literals.append("")
    return literals


def _line(line: str, templates: list[_Template], language: Language) -> str:
    if len(line) > _LONGEST_LINE or len(_JOINT.findall(line)) > _MOST_JOINTS:
        return line
    possible = [each for each in templates if all(part in line for part in each.literals)]

    @cache
    def whole(text: str, depth: int) -> _Reading:
        """Read the text as one message, whose values may be messages too."""
        core = text.rstrip(" .;:")
        end = text[len(core) :]
        end = _MARKS.get(end.strip(), end) if language == "zh" else end
        readings = [_Reading(0, text)]
        for template in possible if depth < _DEEPEST else ():
            if (values := template.values_in(core.lstrip())) is not None:
                inner = [joined(value, depth + 1) for value in values]
                known = sum(map(len, template.literals)) + sum(each.known for each in inner)
                said = template.wording.format(*(each.text for each in inner))
                readings.append(_Reading(known, said + end))
        return max(readings, key=lambda reading: reading.known)

    @cache
    def joined(text: str, depth: int) -> _Reading:
        """Read the text as messages that follow each other."""
        readings = []
        for joint in _JOINT.finditer(text):
            head, tail = whole(text[: joint.end()], depth), joined(text[joint.end() :], depth)
            readings.append(_Reading(head.known + tail.known, head.text + tail.text))
        return max([*readings, whole(text, depth)], key=lambda reading: reading.known)

    return joined(line, 0).text if possible else line
