"""Fixes for mixture-of-experts serving on pinned vLLM and vllm-ascend releases."""

from __future__ import annotations

import argparse
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from vllm_ascend_patches import PatchesError, __version__
from vllm_ascend_patches.errors import InputError, printable
from vllm_ascend_patches.launch.model import SOCS

_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_EXIT_STATUS = "exit status: 0 fine, 1 a finding, 2 bad usage or input"


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text))


def make_parser() -> argparse.ArgumentParser:
    report = argparse.ArgumentParser(add_help=False)
    report.add_argument("--json", action="store_true", help="print the report as JSON")
    elsewhere = argparse.ArgumentParser(add_help=False)
    elsewhere.add_argument(
        "--path",
        action="append",
        type=_path,
        metavar="DIR",
        help="inspect this site-packages folder or unpacked image (repeatable)",
    )
    parser = argparse.ArgumentParser(
        prog="vllm-ascend-patches", description=__doc__, epilog=_EXIT_STATUS
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(
        name: str, module: str, summary: str, *parents: argparse.ArgumentParser
    ) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, parents=parents)
        added.set_defaults(module=module)
        return added

    listing = command("list", "listing", "what a server started here gets", report, elsewhere)
    listing.add_argument("--all", action="store_true", help="add expired and not-applicable ones")
    show = command("show", "show", "all about one patch", report, elsewhere)
    show.add_argument("id", metavar="ID")
    matrix = command("matrix", "matrix", "the patches and pins of each vLLM release", report)
    matrix.add_argument("--requirements", metavar="RELEASE", help="print its pins for pip")
    audit = command("audit", "audit", "the faults that a launch triggers", report, elsewhere)
    audit.add_argument("--strict", action="store_true", help="also fail if anything is unchecked")
    _add_launch(audit)
    rehearse = command("rehearse", "rehearse", "run a launch small, on the emulator", report)
    rehearse.set_defaults(path=None)
    rehearse.add_argument("--log", type=_path, metavar="FILE", help="append the servers' logs")
    _add_launch(rehearse)
    _add_verify(command("verify", "verify", "run reproducers, unpatched and patched", report))
    completion = command("completion", "completion", "print a script for shell completion")
    completion.add_argument("shell", choices=["bash", "zsh"])
    emulate = command("emulate", "emulate", "run a command on the CPU emulator of torch_npu")
    emulate.add_argument("--soc", type=str.lower, choices=SOCS, default="a2", help="default: a2")
    emulate.add_argument("command", nargs=argparse.REMAINDER, metavar="-- COMMAND...")
    return parser


def _add_launch(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--soc", type=str.lower, choices=SOCS, required=True, help="Atlas A2 (910B) or A3 (910C)")
    add("--script", metavar="FILE", help="read this shell script without running it; - is stdin")
    add("command", nargs=argparse.REMAINDER, metavar="-- vllm serve ...")


def _add_verify(verify: argparse.ArgumentParser) -> None:
    add = verify.add_argument
    add("ids", nargs="*", metavar="ID", help="default: every patch needed here")
    add("--device", choices=["emulator", "npu"], default="emulator", help="default: emulator")
    add("--results", type=_path, metavar="FILE", help="a sweep resumes from it; an NPU's report")
    add = verify.add_argument_group("the sweep").add_argument
    add("--sweep", action="store_true", help="run the MoE models in many layouts instead")
    add("--filter", action="append", metavar="REGEX", help="only the cases whose name matches")
    add("--sample", type=int, metavar="N", help="only N of them, drawn by --seed")
    add("--seed", type=int, default=0, help="default: 0")
    add("--leave-one-out", action="store_true", help="check that a case misses each patch")


def main(argv: Sequence[str] | None = None) -> int:
    previous = {each: signal.signal(each, _stop) for each in _STOPS if not _is_ignored(each)}
    try:
        return _run(argv)
    except PatchesError as error:
        print(f"vllm-ascend-patches: {printable(str(error))}", file=sys.stderr)
        return error.exit_status
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # for the flush at exit
        if isinstance(error, BrokenPipeError):
            return 128 + signal.SIGPIPE
        where = f" {error.filename}" if error.filename else " the output or a temporary file"
        print(
            f"vllm-ascend-patches: Cannot use{where}: {error.strerror or error}.", file=sys.stderr
        )
        return 2
    except _Stopped as stop:
        return 128 + int(stop.args[0])
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)


def _run(argv: Sequence[str] | None) -> int:
    if sys.stdout is None:
        raise InputError("Standard output is closed. Send it to a file, or to /dev/null.")
    try:
        args = make_parser().parse_args(argv)
        args.argv = sys.argv[1:] if argv is None else argv
        return int(importlib.import_module(f"{__package__}.{args.module}").run(args))
    finally:
        sys.stdout.flush()  # here, where a closed pipe can still be handled


class _Stopped(KeyboardInterrupt):
    """Unwinds the stack, which ends our processes and removes our folders."""


def _stop(number: int, frame: object) -> None:
    for each in _STOPS:  # a second signal must not cut the cleaning short
        signal.signal(each, signal.SIG_IGN)
    raise _Stopped(number)


def _is_ignored(number: int) -> bool:
    return signal.getsignal(number) is signal.SIG_IGN  # as under nohup
