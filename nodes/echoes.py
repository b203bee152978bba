"""Keeping our own notes out of an answer, where a model copies them from its prompt."""

import re
from collections.abc import Iterable

_FENCE = re.compile(r"</?untrusted>")


class Notes:
    """The lines of a prompt that are meant for its reader alone."""

    def __init__(self, prompt: str, quotable: Iterable[str]) -> None:
        self._lines = _lines_of(prompt) - _lines_of("\n".join(quotable))

    def removed_from(self, answer: str) -> str:
        lines = answer.splitlines(keepends=True)
        return _FENCE.sub("", "".join(line for line in lines if _bare(line) not in self._lines))

    def removed_from_draft(self, draft: str) -> str:
        """Hold back, besides, an unfinished last line that may still become a note."""
        start = draft.rfind("\n") + 1
        last = _bare(draft[start:])
        is_open = any(note.startswith(last) for note in self._lines)
        is_open = is_open or "<" in draft[start:].rpartition(">")[2]
        return self.removed_from(draft[:start] if is_open else draft)


def _lines_of(text: str) -> set[str]:
    return {_bare(line) for line in text.splitlines()} - {""}


def _bare(line: str) -> str:
    """Return a line without the Markdown that a model may put round it."""
    return _FENCE.sub("", line).replace("**", "").strip(" \t\r\n-#>")
