"""Reads a file whole, within a limit."""

from __future__ import annotations

import errno
import stat
from pathlib import Path

# Upstream's largest source file has under 0.5 MB, and ours have some kB.
MOST_BYTES = 4 * 1024 * 1024


def read_bytes(file: Path) -> bytes:
    """Raises an OSError whose `strerror` says what is wrong."""
    found = file.stat()
    if not stat.S_ISREG(found.st_mode):  # a pipe or a device might never end
        raise OSError(errno.EINVAL, "it is not a regular file", str(file))
    if found.st_size > MOST_BYTES:
        raise OSError(errno.EFBIG, f"it is over the limit of {MOST_BYTES >> 20} MB", str(file))
    return file.read_bytes()
