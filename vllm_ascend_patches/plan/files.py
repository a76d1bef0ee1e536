"""Reading source files: within a limit, by their hash, and by the symbols that name them."""

from __future__ import annotations

import errno
import hashlib
import os
import stat

# Upstream's largest source file has under 0.5 MB, and ours have some kB.
MOST_BYTES = 4 * 1024 * 1024


def read_bytes(file: str | os.PathLike[str], most: int = MOST_BYTES) -> bytes:
    """Raises an OSError whose `strerror` says what is wrong."""
    found = os.stat(file)
    if not stat.S_ISREG(found.st_mode):  # a pipe or a device might never end
        raise OSError(errno.EINVAL, "it is not a regular file", str(file))
    if found.st_size > most:
        raise OSError(errno.EFBIG, f"it is over the limit of {most >> 20} MB", str(file))
    # Not open(), which doubles the system calls: each server process reads 200 files with this.
    descriptor = os.open(file, os.O_RDONLY)
    try:
        data = os.read(descriptor, found.st_size)
        while len(data) < found.st_size and (rest := os.read(descriptor, found.st_size)):
            data += rest
        return data
    finally:
        os.close(descriptor)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def module_of(symbol: str) -> str:
    return symbol.partition(":")[0]
