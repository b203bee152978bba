"""The socket that a server listens on."""

import os
import socket

from ..domain.errors import ConfigError
from ..domain.settings import Settings


def listen(settings: Settings) -> socket.socket:
    if not settings.on_loopback and not settings.token:
        raise ConfigError(
            f"Listening on {settings.host} lets other machines in. Set HANDIWORK_TOKEN first."
        )
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise ConfigError(
            f"Cannot listen on {settings.host}:{settings.port}: {cause}. Try another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
