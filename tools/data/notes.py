"""What datasets tell their readers, in both languages."""

from collections.abc import Iterable

from ...domain.catalogue import Phrases

say = Phrases("datasets")


def examples(texts: Iterable[str], limit: int = 3, length: int = 30) -> str:
    """The first few different texts, quoted."""
    different = list(dict.fromkeys(texts))
    quoted = ", ".join(f"“{text[:length]}”" for text in different[:limit])
    return f"{quoted}, …" if len(different) > limit else quoted
