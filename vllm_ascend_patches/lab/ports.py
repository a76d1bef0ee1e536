"""Ports on loopback for the launches that the lab starts."""

from __future__ import annotations

import contextlib
import random
import socket
from collections.abc import Iterator

# Below those that the kernel hands out, or another process could take one before vLLM binds it.
_PORTS = range(20_000, 32_000, 80)


@contextlib.contextmanager
def claimed_ports() -> Iterator[int]:
    """The first of a run of ports. On a shared one, two launches' ranks would meet each other."""
    for first in random.SystemRandom().sample(_PORTS, len(_PORTS)):
        with socket.socket() as claim:
            try:
                claim.bind(("127.0.0.1", first + _PORTS.step - 1))
            except OSError:
                continue
            yield first
            return
    raise OSError(f"No ports are free from {_PORTS.start} to {_PORTS.stop}")
