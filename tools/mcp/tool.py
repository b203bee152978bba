"""One tool of one server: what the model is shown, how its arguments are checked, its call."""

from dataclasses import dataclass
from typing import Any

from jsonschema import Draft7Validator, Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

from ...domain.actions import ActionResult, Write
from ...domain.writes import digest
from ...llm.schema import Schema
from ..environment import Environment
from .connection import Connection
from .failures import Refused, Unanswered, Unsent
from .results import stored_result
from .risk import only_reads
from .schema import normalised


@dataclass(frozen=True)
class Tool:
    connection: Connection
    name: str
    alias: str
    schema: Schema
    """Normalised, with the tool's description."""
    reads_only: bool
    validator: Any

    @classmethod
    def of(cls, connection: Connection, listing: dict[str, Any], alias: str) -> "Tool":
        """Raises ValueError, with the reason, for a tool that cannot be offered."""
        name, original = listing["name"], listing.get("inputSchema")
        if _part(listing, "execution").get("taskSupport") == "required":
            raise ValueError("it runs only as a background task")
        schema = normalised(original)
        description = str(listing.get("description") or listing.get("title") or "")
        if not name.isascii():
            description = f"{name}: {description}"
        return cls(
            connection,
            name,
            alias,
            {"description": connection.redact(description), **schema},
            only_reads(connection.name, connection.server, name, _part(listing, "annotations")),
            _validator(original or {}, schema),
        )

    @property
    def label(self) -> str:
        return f"{self.connection.name}: {self.name}"

    @property
    def risk(self) -> str | None:
        return None if self.reads_only else f"may change something ({self.label})"

    def validate(self, arguments: Any) -> dict[str, Any]:
        if not isinstance(arguments, dict):
            raise ValueError("the arguments must be an object")
        problem = self._problem(arguments)
        # Models write null for an argument that they mean to leave out.
        given = {name: value for name, value in arguments.items() if value is not None}
        if problem and given != arguments:
            arguments, problem = given, self._problem(given)
        if problem:
            raise ValueError(problem)
        return arguments

    async def run(self, environment: Environment, /, **arguments: Any) -> ActionResult:
        sessions = self.connection.sessions
        try:
            raw = await self.connection.call(self.name, arguments, repeatable=self.reads_only)
            result = await stored_result(environment.scope, self.label, raw, self.connection.redact)
            answered = True
        except (Unsent, Unanswered, Refused) as failure:
            answered = False
            result = ActionResult(text=self._failed(failure), error=True)
        if not self.reads_only:
            detail = result.text[:300] if result.error else ""
            write = Write(
                what=self.label,
                ok=not result.error,
                detail=detail,
                rejected=answered and result.error,
            )
            write.sent = {name: digest(value) for name, value in arguments.items()}
            write.subject = next(
                (n for n in self.schema.get("properties", {}) if n in arguments), ""
            )
            result.writes = [write]
        if self.connection.sessions > sessions:
            result.text += "\n(The connection had been lost. The server's session state is gone.)"
        return result

    def _problem(self, arguments: dict[str, Any]) -> str | None:
        try:
            error = best_match(self.validator.iter_errors(arguments))
        except (Unresolvable, RecursionError):
            return None  # A flaw in the schema, not in the arguments: the server will judge.
        if error is None:
            return None
        where = ".".join(map(str, error.absolute_path))
        return f"{where}: {error.message[-300:]}".removeprefix(": ")

    def _failed(self, failure: Exception) -> str:
        if isinstance(failure, Unsent):
            return f"Nothing was sent to {self.label}, because {failure}."
        if isinstance(failure, Refused):
            return f"{self.label} failed: {failure}"
        advice = "" if self.reads_only else " It may have been done: check before you repeat it."
        return f"The outcome of {self.label} is unknown, because {failure}.{advice}"


def _part(listing: dict[str, Any], key: str) -> dict[str, Any]:
    return listing[key] if isinstance(listing.get(key), dict) else {}


def _validator(original: Schema, plain: Schema) -> Any:
    """For the server's own schema if it is valid, or else for what could be made of it."""
    for schema in (original, plain):
        declared = validator_for({"$schema": str(schema.get("$schema"))}, Draft202012Validator)
        for dialect in (declared, Draft7Validator):
            try:
                dialect.check_schema(schema)
            except SchemaError:
                continue
            # An empty registry, so that no reference is ever fetched.
            return dialect(schema, registry=Registry())
    raise ValueError("its schema is malformed")
