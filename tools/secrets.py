"""Secrets that the model knows only as placeholders, each bound to a domain."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from html.entities import codepoint2name
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import BaseModel, SecretStr

from ..domain.addresses import HostRule, endpoint_of
from ..domain.errors import ActionError, InvalidInput
from ..domain.settings import Settings
from ..store.store import Store

_SHELF = "secrets"
_NAME = r"[\w.-]{1,64}"
_PLACEHOLDER = re.compile(r"\{\{\s*secret\s*:\s*(" + _NAME + r")\s*\}\}")
_HIDDEN = "{{hidden}}"
_MIN_SECRET = 4
_MIN_HIDDEN = 8
_LETTER_ESCAPES = {"\n": "n", "\r": "r", "\t": "t"}
_OTHER_SPELLINGS = {" ": [r"\+", "%2[Bb]"], "'": ["&apos;"]}


@dataclass(frozen=True)
class Secret:
    name: str
    domain: str
    """Such as `example.com`, which covers its subdomains. It may have a port, or `https://`."""
    value: str = field(repr=False)

    @property
    def placeholder(self) -> str:
        return "{{secret:" + self.name + "}}"


class Secrets:
    def __init__(self, secrets: Iterable[Secret] = ()) -> None:
        self._secrets = {secret.name: secret for secret in secrets}
        self._masks = {secret.value: secret.placeholder for secret in self._secrets.values()}
        self._pattern: re.Pattern[str] | None = None
        self._replacements: list[str] = []

    def placeholders(self) -> dict[str, str]:
        """Each secret's domain, by its placeholder: all that a prompt may say of them."""
        return {secret.placeholder: secret.domain for secret in self._secrets.values()}

    def fill(self, text: str, url: str) -> str:
        """The text with real values, to be typed into the frame whose URL this is."""

        def value(match: re.Match[str]) -> str:
            secret = self._secrets.get(match[1])
            if secret is None:
                known = ", ".join(self.placeholders()) or "none"
                raise ActionError(f"There is no secret {match[1]!r}. The secrets are: {known}.")
            if not _is_bound(secret, url):
                raise ActionError(
                    f"{secret.placeholder} may be used only on {secret.domain}, "
                    f"not on {self.mask(url)[:100]}."
                )
            return secret.value

        return _PLACEHOLDER.sub(value, text)

    def hide(self, value: str) -> None:
        """Mask this value too. It can never be filled in."""
        if value.strip() and value not in self._masks:
            self._masks[value] = _HIDDEN
            self._pattern = None

    def mask(self, text: str) -> str:
        """The text with a placeholder for each value, however it is URL-, JSON- or HTML-encoded."""
        if not self._masks:
            return text
        pattern = self._pattern or self._compile()
        return pattern.sub(lambda m: self._replacements[m.lastindex or 0] or m[0], text)

    def _compile(self) -> re.Pattern[str]:
        values = sorted(self._masks, key=len, reverse=True)
        # Placeholders match first and stay, so masking twice is harmless whatever the values are.
        branches = [re.escape(placeholder) for placeholder in {*self._masks.values()}]
        self._replacements = [""]
        for value in values:
            head, *tail = re.findall(r"(?s)\\+|.", value)
            rest = "".join(_either(_spellings(piece)) for piece in tail)
            # With a plain character first in every branch, `re` skips ahead ten times faster.
            for first in _spellings(head):
                branches.append(f"{first}{rest}()")
                self._replacements.append(self._masks[value])
        self._pattern = re.compile("|".join(branches))
        return self._pattern


def _spellings(piece: str) -> list[str]:
    """Patterns for a character or a run of backslashes: encoders differ in what they escape."""
    if piece.isascii() and piece.isalnum():
        return [piece]
    if piece[0] == "\\":
        return _backslashes(len(piece))
    units = piece.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    escaped = [_either(_backslashes(1)).join(f"u(?i:{unit})" for unit in units)]
    escaped += _LETTER_ESCAPES.get(piece, "")
    if piece.isascii():
        escaped += _encoded(piece)  # JSON, repr and Markdown put a backslash before punctuation
    return [*_encoded(piece), *(start + _either(escaped) for start in _backslashes(1))]


def _encoded(char: str) -> list[str]:
    """URL and HTML encodings, applied once or twice, and last the character itself."""
    point = ord(char)
    entity = f"|{codepoint2name[point]}" if point in codepoint2name else ""
    forms = [rf"&(?:amp;)?(?:\#(?i:0{{0,4}}{point}|x0{{0,4}}{point:x}){entity});"]
    for charset in ("utf-8", "gb18030"):  # a form on a GBK page is sent in GBK
        octets = char.encode(charset, "replace")
        forms.append("".join(map(_percent, octets, range(len(octets)))))
    return [*dict.fromkeys(forms), *_OTHER_SPELLINGS.get(char, []), re.escape(char)]


def _percent(octet: int, position: int) -> str:
    """In GBK, a byte after the first may be ASCII, which some encoders leave as it is."""
    encoded = f"%(?:25)?(?i:{octet:02x})"
    return _either([encoded, re.escape(chr(octet))]) if position and octet < 128 else encoded


def _backslashes(count: int) -> list[str]:
    """Each round of escaping doubles them. One bounded repeat for a whole run keeps `re` fast."""
    one = _encoded("\\")
    return [f"{first}{_either(one)}{{{count - 1},{4 * count - 1}}}" for first in one]


def _either(patterns: list[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


def _is_bound(secret: Secret, url: str) -> bool:
    if secret.domain.startswith("https://") and not url.lower().startswith("https://"):
        return False
    try:
        return HostRule.parse(secret.domain, subdomains=True).matches(endpoint_of(url))
    except ValueError:
        return False


async def load_secrets(store: Store, settings: Settings) -> Secrets:
    """The stored secrets, and masks for the keys and passwords in the settings."""
    stored = await store.shelf(_SHELF).all()
    secrets = Secrets(Secret(name, **entry) for name, entry in stored.items())
    for value in _confidential(settings):
        # Keys such as "ollama" and "not-needed" are stand-ins, and occur in ordinary text.
        wordlike = len(value) < 20 and re.fullmatch(r"[A-Z]?[a-z _-]+|[A-Z _-]+", value)
        if len(value) >= _MIN_HIDDEN and not wordlike:
            secrets.hide(value)
    return secrets


def _confidential(value: Any) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield from _credentials(value.get_secret_value())
    elif isinstance(value, BaseModel | dict):
        for item in dict(value).values():
            yield from _confidential(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _confidential(item)


def _credentials(text: str) -> Iterator[str]:
    """The value, and the parts of it that may turn up alone."""
    yield text
    yield text.removeprefix("Bearer ")
    if "://" in text:
        with suppress(ValueError):
            url = urlsplit(text)
            yield unquote(url.password or "")
            query = parse_qsl(url.query)
            yield from (v for name, v in query if re.search("(?i)key|token|secret|pass", name))


async def add_secret(store: Store, name: str, domain: str, value: str) -> None:
    """Replaces a secret of the same name. Raises InvalidInput."""
    if not re.fullmatch(_NAME, name):
        raise InvalidInput("name", "use up to 64 letters, digits, dots, hyphens or underscores")
    if len(value.strip()) < _MIN_SECRET:
        raise InvalidInput("value", f"under {_MIN_SECRET} characters, it would mask ordinary text")
    await store.shelf(_SHELF).put(name, {"domain": _domain(domain.strip()), "value": value})


def _domain(text: str) -> str:
    """People paste the login page's whole URL."""
    with suppress(ValueError):
        rule = HostRule.parse(text)
        if rule.host:
            host = f"[{rule.host}]" if ":" in rule.host else rule.host
            scheme = "https://" if text.lower().startswith("https://") else ""
            return scheme + host + (f":{rule.port}" if rule.port else "")
    raise InvalidInput("domain", f"{text!r} is not like example.com or https://example.com")


async def remove_secret(store: Store, name: str) -> bool:
    """Whether there was such a secret."""
    return await store.shelf(_SHELF).remove(name)


async def list_secrets(store: Store) -> dict[str, str]:
    """Each secret's domain, by its name."""
    return {name: entry["domain"] for name, entry in (await store.shelf(_SHELF).all()).items()}
