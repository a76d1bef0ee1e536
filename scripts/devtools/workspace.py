"""Where the checkout and the cache are, and how the scripts run other programs."""

from __future__ import annotations

import contextlib
import fcntl
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
# devtools/run sets it. Without it we are in CACHE/tools or in a stack under CACHE/stacks.
CACHE = Path(
    os.environ.get("VLLM_ASCEND_PATCHES_CACHE")
    or next(folder for folder in Path(sys.prefix).parents if (folder / "bootstrap").is_dir())
)
UV = CACHE / "bootstrap" / "bin" / "uv"
TOOLS = CACHE / "tools" / "bin"


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def clean_environment() -> dict[str, str]:
    """The caller's environment, less the path that lets these scripts import the checkout."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command: str | Path, stdin: str | None = None) -> None:
    """Run a program, and stop the script if it fails."""
    words = [str(word) for word in command]
    status = subprocess.run(
        words, input=stdin, text=True, cwd=REPO, env=clean_environment(), check=False
    ).returncode
    if status:
        sys.exit(f"Failed with status {status}: {shlex.join(words)}")


def update(file: Path, text: str, *, check: bool) -> None:
    """Write a generated file or, with `check`, stop the script if it would change."""
    if not file.exists() or file.read_text() != text:
        if check:
            sys.exit(f"{file} is stale. Run scripts/{Path(sys.argv[0]).stem.replace('_', '-')}.")
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)
        say(f"Wrote {file}")


@contextlib.contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Keep two scripts from building `path` at once. The lock dies with its process."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(path.name + ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
