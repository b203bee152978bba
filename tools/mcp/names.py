"""Action names for tools: ASCII, at most 64 characters, and the same in every run."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable

_WORD = re.compile(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z0-9]+")
PREFIX = "mcp_"
"""Every action that comes from an MCP server begins with this."""


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def aliases(server: str, servers: Iterable[str], tools: Iterable[str]) -> dict[str, str]:
    """`mcp_<server>__<tool>` by tool name. No built-in action has a double underscore.

    `servers` are all that are configured, so a name does not depend on which of them started.
    """
    prefix = _slugs(servers, 18)[server]
    return {tool: f"{PREFIX}{prefix}__{slug}" for tool, slug in _slugs(tools, 40).items()}


def _slugs(names: Iterable[str], longest: int) -> dict[str, str]:
    plain = {name: "_".join(words(name)) for name in names}
    # Underscores are left out because the reply parser takes `getUser` for `get_user`.
    uses = Counter(slug.replace("_", "") for slug in plain.values())
    return {
        name: slug
        if name.isascii() and 0 < len(slug) <= longest and uses[slug.replace("_", "")] == 1
        else f"{slug[: longest - 9].rstrip('_')}_{_digest(name)}".lstrip("_")
        for name, slug in plain.items()
    }


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
