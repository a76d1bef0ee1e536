"""`vllm-ascend-patches rehearse`"""

from __future__ import annotations

import argparse
import contextlib
import os
from collections.abc import Sequence

from vllm_ascend_patches.cli.arguments import Server, servers_in
from vllm_ascend_patches.cli.output import emit_servers, paragraph, stdout_as_stderr, table
from vllm_ascend_patches.emulator.launch import switch_on
from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.lab.records import FAILURES, VERDICTS
from vllm_ascend_patches.lab.rehearsal.driver import Rehearsal, prepare, rehearse_all
from vllm_ascend_patches.lab.scratch import FOLDERS, scratch
from vllm_ascend_patches.launch.checkpoint import Unknown
from vllm_ascend_patches.launch.confine import is_confined
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.transfer import are_a_pair

_MEANINGS = {
    "right": "with the patches, the small model answers as transformers does",
    "wrong-output": "the answers are wrong, also with the patches",
    "hang": "the server stops answering",
    "crash": "the server ends with an error",
    "refused": "the server refuses to start",
    "not-emulated": "the rehearsal cannot run this launch, so it shows nothing either way",
}


def run(args: argparse.Namespace) -> int:
    servers = servers_in(args)
    if not all(server.launch.release for server in servers):
        raise InputError(
            "rehearse runs the installed vLLM and vllm-ascend, and finds no release that `matrix` "
            "lists. Run it in the server's image, or with scripts/rehearse."
        )
    # What one server of a script has unset must not reach it from our own environment.
    shared = {
        name: text
        for name, text in os.environ.items()
        if not is_confined(name) and all(name in each.launch.variables for each in servers)
    }
    prepared = [prepare(each.launch, each.plan, shared, _peer(each, servers)) for each in servers]
    kept = [name for name in os.environ if name.upper().endswith("_PROXY")]  # for pip
    log = args.log.open("a") if args.log else contextlib.nullcontext()
    with log as stream, scratch(), stdout_as_stderr():
        for name in set(os.environ) - {*shared, *kept, *FOLDERS}:
            del os.environ[name]
        switch_on(args.soc)
        results = list(zip((each.line for each in servers), rehearse_all(prepared, stream)))
    return int(emit_servers(results, VERDICTS, args.json, _render) != "right")


def _peer(server: Server, servers: Sequence[Server]) -> Launch | None:
    with contextlib.suppress(Unknown):  # `prepare` says what it needs
        return next((x.launch for x in servers if are_a_pair(server.launch, x.launch)), None)
    return None


def _render(result: Rehearsal) -> None:
    for kind, lines in {
        "changed:": result.changed,
        "unchecked:": result.unchecked,
        "warning:": result.warnings,
    }.items():
        for line in lines:
            paragraph(f"{kind} {line}")
    if result.tokens:
        print("\nThe tokens of one answer:")
        names = {"stock": "unpatched", "reference": "transformers"}
        rows = result.tokens.items()
        table([[names.get(side, side), " ".join(f"{n:3}" for n in row)] for side, row in rows])
    print()
    sides = {"unpatched": result.stock, "patched": result.patched}
    table([[name, side.verdict, side.detail] for name, side in sides.items()])
    for name, side in sides.items():
        if side.drafts:
            paragraph(
                f"The {name} server accepted {side.drafts['accepted']} of "
                f"{side.drafts['scheduled']} drafts. A real model's share is another."
            )
        if side.plain_is_right and side.verdict in FAILURES:
            paragraph(
                f"The {name} server answers plain requests rightly. It fails on others that the "
                "API accepts, and any client can send those."
            )
    if result.patches and result.stock.verdict != result.patched.verdict:
        paragraph(f"The difference comes from: {', '.join(result.patches)}")
    paragraph(f"{result.verdict}: {_MEANINGS[result.verdict]} (on the emulator, not on an NPU)")
