"""A request says whose words its answer should use."""

from typing import Annotated, NamedTuple, Self

from fastapi import Depends
from starlette.requests import HTTPConnection

from ..domain.catalogue import phrase_table, translate
from ..domain.language import Language


class Wording(NamedTuple):
    """Calling it puts one of the server's messages into the reader's words."""

    language: Language = "en"
    web: bool = False
    """The reader is in the web UI, and may have no terminal on the server."""

    @classmethod
    def of(cls, connection: HTTPConnection) -> Self:
        """The UI names its language in a header, or in the address of a WebSocket."""
        headers = connection.headers
        own = headers.get("x-ui-language") or connection.query_params.get("uiLanguage")
        wanted = own or headers.get("accept-language", "")
        return cls("zh" if wanted.lower().startswith("zh") else "en", web=bool(own))

    def __call__(self, message: str) -> str:
        return translate(message, self.language, web=self.web)

    def refusal(self, detail: str, field: str | None) -> str:
        """A web user knows a field by its label, not by its name in the API."""
        labels, parts = phrase_table("fields"), (field or "").split(".")
        label = next((labels[part] for part in reversed(parts) if part in labels), None)
        if not (self.web and label and detail.startswith(f"{field}: ")):
            return self(detail)
        return label[self.language == "zh"].format(self(detail.removeprefix(f"{field}: ")))


async def _wording(connection: HTTPConnection) -> Wording:
    return Wording.of(connection)


Worded = Annotated[Wording, Depends(_wording)]
