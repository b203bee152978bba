"""The pages' own wording, in each language."""

from functools import cache

from ...domain.catalogue import phrase_table
from ...domain.language import Language


@cache
def words(language: Language) -> dict[str, str]:
    return {key: both[language == "zh"] for key, both in phrase_table("render").items()}
