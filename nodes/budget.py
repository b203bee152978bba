"""Fitting text into a number of tokens."""

from functools import lru_cache

from ..llm.tokens import count_tokens, head


@lru_cache(maxsize=2048)
def tokens(text: str) -> int:
    """Count tokens. The count is cached, because every step counts the same history again."""
    return count_tokens(text)


def clip(text: str, budget: int) -> str:
    """Return the text, or its start and a line that says how much was cut."""
    start = head(text, budget)
    if start == text:
        return text
    fence = "\n</untrusted>" * (start.count("<untrusted>") > start.count("</untrusted>"))
    return f"{start}{fence}\n[{len(text) - len(start):,} more characters were cut to fit]"
