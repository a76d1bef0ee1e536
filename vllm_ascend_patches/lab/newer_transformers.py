"""A newer transformers than the stack's, in a cached environment and a process of its own."""

from __future__ import annotations

import atexit
import functools
import importlib.metadata
import importlib.util
import os
import pickle
import shutil
import site
import subprocess
import sys
import sysconfig
import tempfile
import traceback
import venv
from pathlib import Path
from typing import Any, Callable

from vllm_ascend_patches.launch.differences import CannotRehearse
from vllm_ascend_patches.plan.files import digest

# Oldest first: the last of each major version that runs on every stack's torch, and one for Hy3.
VERSIONS = ("4.57.6", "5.3.0", "5.6.2")


def call(version: str, function: Callable[..., Any], *args: Any) -> Any:
    process = _process(version)
    assert process.stdin and process.stdout  # noqa: PT018
    pickle.dump((function, args), process.stdin)
    process.stdin.flush()
    try:
        result, failure = pickle.load(process.stdout)
    except EOFError:
        failure = "its process has ended"
    if failure:
        raise RuntimeError(f"transformers {version}: {failure}")
    return result


@functools.cache
def _process(version: str) -> subprocess.Popen[bytes]:
    paths = [str(_installed(version)), *filter(None, [os.environ.get("PYTHONPATH")])]
    process = subprocess.Popen(
        [sys.executable, "-m", __name__],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(paths)},
        cwd="/",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # so that Ctrl-C reaches only us
    )
    atexit.register(process.wait)
    atexit.register(process.kill)
    return process


def _installed(version: str) -> Path:
    """A folder with that transformers, and with what it needs that the stack lacks."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "vllm-ascend-patches")
    cache = Path(os.environ.get("VLLM_ASCEND_PATCHES_CACHE") or cache)
    stack = digest(f"{sys.prefix} {importlib.metadata.version('transformers')}".encode())
    folder = cache / "references" / f"transformers-{version}-{stack}"
    if not folder.exists():
        print(f"Installing transformers {version} as the reference, in {folder}", file=sys.stderr)
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as partial:
                packages = _install(version, Path(partial))
                if not folder.exists():  # another rehearsal may have been faster
                    shutil.move(packages, folder)
        except (OSError, subprocess.SubprocessError) as error:
            said = (getattr(error, "stderr", "") or str(error)).strip().rpartition("\n")[2]
            raise CannotRehearse(
                f"this model, as its reference needs transformers {version}, which cannot be "
                f"installed here ({said}). Rehearse once in this image where pip has an index, "
                f"and copy {folder}; or name a folder of wheels in PIP_FIND_LINKS"
            ) from error
    return folder


def _install(version: str, environment: Path) -> Path:
    """pip sees the stack's packages from there, and changes none of them."""
    venv.create(environment, symlinks=True, with_pip=not importlib.util.find_spec("pip"))
    packages = Path(sysconfig.get_path("purelib", "posix_prefix", {"base": str(environment)}))
    (packages / "stack.pth").write_text("\n".join(site.getsitepackages()))
    pip = [str(environment / "bin/python"), "-m", "pip", "--retries=1", "--no-input"]
    subprocess.run(
        [*pip, "install", "--only-binary=:all:", f"transformers=={version}"],
        env={name: text for name, text in os.environ.items() if name != "PYTHONPATH"},
        capture_output=True,
        text=True,
        timeout=900,
        check=True,
    )
    return packages


def _answer_calls() -> None:
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    calls = os.fdopen(0, "rb")
    outcome: tuple[Any, str | None]
    while calls.peek():
        try:
            function, args = pickle.load(calls)
            outcome = function(*args), None
        except Exception as error:
            outcome = None, traceback.format_exception_only(type(error), error)[-1].strip()
        pickle.dump(outcome, results)
        results.flush()


if __name__ == "__main__":
    _answer_calls()
