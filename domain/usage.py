"""What model calls have used."""

from typing import Literal

from pydantic import BaseModel

Role = Literal["planner", "worker", "extractor", "supervisor", "summary"]


class Usage(BaseModel):
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    """The part of `prompt_tokens` that the provider served from its cache."""
    cache_write_tokens: int = 0
    """The part that it wrote to its cache, which some providers charge more for."""
    cost: float | None = None
    """In the currency of the user's prices; None where no price is set."""

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Usage(
            calls=self.calls + other.calls,
            prompt_tokens=self.prompt_tokens + other.prompt_tokens,
            completion_tokens=self.completion_tokens + other.completion_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            cache_write_tokens=self.cache_write_tokens + other.cache_write_tokens,
            cost=sum(costs) if costs else None,
        )
