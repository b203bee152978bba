"""Secret values are encrypted with a key that stays outside the database."""

import base64
import hashlib
import json
import os
import secrets
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from filelock import FileLock

from ..domain.errors import ConfigError
from ..domain.settings import Settings


class Cipher:
    """A cipher turns JSON values into the bytes of a `sealed` column, and back."""

    def __init__(self, settings: Settings) -> None:
        digest = hashlib.sha256(_key_phrase(settings).encode()).digest()
        self._fernet = Fernet(base64.urlsafe_b64encode(digest))

    def seal(self, value: Any) -> bytes:
        return self._fernet.encrypt(json.dumps(value).encode())

    def seal_if_set(self, value: Any) -> bytes | None:
        """An absent secret is stored as NULL, so that its row can be read without the key."""
        return None if value is None else self.seal(value)

    def open(self, sealed: bytes | None) -> Any:
        try:
            return None if sealed is None else json.loads(self._fernet.decrypt(sealed))
        except InvalidToken:
            raise ConfigError(
                "Stored logins and secrets were encrypted with another key. Restore `secret.key` "
                "in the home folder, or set HANDIWORK_SECRET_KEY to what it held."
            ) from None


def _key_phrase(settings: Settings) -> str:
    """Return HANDIWORK_SECRET_KEY, or else the text of `secret.key`, which is made if absent."""
    if settings.secret_key:
        return settings.secret_key.get_secret_value()
    path = settings.home / "secret.key"
    with FileLock(f"{path}.lock"):
        if not path.exists() or not path.stat().st_size:
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
                file.write(secrets.token_urlsafe(32).encode())
        return path.read_text(encoding="utf-8").strip()
