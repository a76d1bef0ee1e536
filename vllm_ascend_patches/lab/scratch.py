"""One temporary folder for all that a command and its libraries write."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

# Variables that name a folder, which torch, transformers and vLLM would otherwise keep.
FOLDERS = ("TMPDIR", "TORCHINDUCTOR_CACHE_DIR", "HF_MODULES_CACHE", "VLLM_CONFIG_ROOT")


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    before, default = dict(os.environ), tempfile.tempdir
    with tempfile.TemporaryDirectory(prefix="vllm-ascend-patches-") as folder:
        os.environ.update(dict.fromkeys(FOLDERS, folder))
        tempfile.tempdir = folder
        try:
            yield Path(folder)
        finally:
            tempfile.tempdir = default
            for name in FOLDERS:
                del os.environ[name]
            os.environ.update({name: before[name] for name in FOLDERS if name in before})
