"""How a request to a server can fail. What matters is whether it may have been carried out."""

from ...domain.errors import ActionError


class Unsent(ActionError):
    """The server never took the request."""


class Unanswered(ActionError):
    """The request may have been carried out, but no answer came."""


class Refused(ActionError):
    """The server answered with an error."""


class Garbled(Unanswered):
    """Something came that is no answer. The session itself is still open."""
