"""What the reading actions tell a dataset's reader, in the language of the request."""

from ....domain.catalogue import Phrases
from ....domain.language import Language

say = Phrases("reading")


def left_out(language: Language, phrase: str, names: list[str], most: int = 3) -> list[str]:
    """A note that counts and names what was left out, or none if nothing was."""
    listed = "; ".join(name[:30] for name in names[:most]) + ("; …" if names[most:] else "")
    return [say(language, phrase, n=len(names), names=listed)] if names else []
