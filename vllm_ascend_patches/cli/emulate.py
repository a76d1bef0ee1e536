"""`vllm-ascend-patches emulate`"""

from __future__ import annotations

import argparse
import os
import signal
import sysconfig
from collections.abc import Sequence
from typing import NoReturn

from vllm_ascend_patches.emulator.launch import environment
from vllm_ascend_patches.errors import InputError


def run(args: argparse.Namespace) -> NoReturn:
    command = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not command:
        raise InputError("emulate needs a command, as in: emulate --soc a3 -- vllm serve MODEL")
    become(command, args.soc)


def become(command: Sequence[str], soc: str) -> NoReturn:
    """Replace this process, so that signals and the exit status are the command's own."""
    emulated = environment(soc, os.environ)
    # Finds `vllm` beside us also where the virtual environment was not activated.
    emulated["PATH"] = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    previous = signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it; exec keeps that
    try:
        os.execvpe(command[0], list(command), emulated)
    except (OSError, ValueError) as error:
        signal.signal(signal.SIGPIPE, previous)
        raise InputError(f"Cannot run {command[0]!r}: {error}. Check its name and PATH.") from error
