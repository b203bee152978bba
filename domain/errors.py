"""One exception tree. Every message names its cause and is fit to show to a person."""


class HandiworkError(Exception):
    """The base of every error that Handiwork raises on purpose."""


class ConfigError(HandiworkError):
    """A setting is missing or wrong. The message says which, and how to fix it."""


class StorageError(HandiworkError):
    """The disk or the database failed. Runs can be resumed once the cause is fixed."""


class InvalidInput(HandiworkError):
    """A caller sent a value that cannot be used."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field}: {problem}")
        self.field = field
        self.problem = problem


class NotFound(HandiworkError):
    """No run, dataset or file has that id."""


class Conflict(HandiworkError):
    """The run is not in a state that allows this."""


class Busy(HandiworkError):
    """The queue of runs is full."""


class Superseded(HandiworkError):
    """A later attempt owns the run. This one must stop without writing anything more."""


class ActionError(HandiworkError):
    """An action could not be done. The model reads the message and tries something else."""


class Unreachable(ActionError):
    """A host has no address, or took no connection."""


class LimitReached(HandiworkError):
    """The run has used up its tokens, money or time."""


class ModelError(HandiworkError):
    """The model endpoint failed. The run fails, and can be resumed once the cause is fixed."""


class UnusableReply(ModelError):
    """The model answered, but never with something that fits the schema."""


class ContextOverflow(ModelError):
    """The prompt did not fit. `Decider.room` is smaller afterwards: shorten it and ask again."""


class ContentRefused(ModelError):
    """The provider's content filter refused the prompt. Asking again will not help."""
