"""A job says these phrases to the user."""

from ...domain.catalogue import Phrases
from ...domain.jobs import Tally
from ...domain.language import Language

say = Phrases("rows")


def tallied(language: Language, tally: Tally, left: int = 0) -> str:
    """Return words such as "38 of 40 rows done, 2 failed"."""
    counts = tally.model_dump()
    total = sum(counts.values()) + left
    parts = [say(language, "count", done=f"{counts.pop('done'):,}", total=f"{total:,}")]
    parts += [say(language, name, count=f"{count:,}") for name, count in counts.items() if count]
    return say(language, "comma").join(parts)
