"""A conversation is the runs that share one `sessionId`."""

from pydantic import Field

from .runs import Status, Wire

LONGEST_TITLE = 200


class Conversation(Wire):
    session_id: str
    title: str = Field(description="The one that it was given, or else its first message.")
    status: Status = Field(description="That of its newest run.")
    runs: int
    started_at: int = Field(description="When its first run began, in milliseconds since 1970.")
    continued_at: int = Field(description="When its newest run began.")
