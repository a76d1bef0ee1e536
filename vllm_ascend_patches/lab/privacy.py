"""Keeps a machine's identity out of what gets published."""

from __future__ import annotations

import getpass
import re
import socket

_ADDRESS = r"\b\d{1,3}(?:\.\d{1,3}){3}\b|(?<![\w:])(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{0,4}(?![\w:])"


def anonymous(text: str) -> str:
    text = re.sub(r"\w+://\S+|(?<![\w.])/[^\s'\"]+", "<path>", text)
    text = re.sub(_ADDRESS, "<address>", text, flags=re.I)
    host = socket.gethostname()
    names = {host, host.partition(".")[0], getpass.getuser()}
    for name in sorted(filter(None, names), key=len, reverse=True):
        text = re.sub(
            rf"(?<![\w-]){re.escape(name)}(?![\w-])(\.[\w.-]+)?", "<name>", text, flags=re.I
        )
    return text
