"""Forks the processes of an experiment in a folder of their own, and ends them."""

from __future__ import annotations

import contextlib
import gc
import multiprocessing
from collections.abc import Iterator
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from vllm_ascend_patches.emulator import launch as emulator
from vllm_ascend_patches.lab import apart, drafts
from vllm_ascend_patches.lab.adapters import adapter_for
from vllm_ascend_patches.lab.checkpoints import checkpoint_for
from vllm_ascend_patches.lab.experiment import PEERS_FOLDER, Experiment
from vllm_ascend_patches.lab.ports import claimed_ports
from vllm_ascend_patches.lab.rank import serve_rank
from vllm_ascend_patches.lab.sessions import end_session, show_stacks
from vllm_ascend_patches.variables import VARIABLE

TRACES = ("trace", "peer-trace")
_SERVED = {
    "VLLM_WORKER_MULTIPROC_METHOD": "fork",
    # Many ranks on few cores are slow. The runner has its own limit.
    "VLLM_EXECUTE_MODEL_TIMEOUT_SECONDS": "3600",
}


class _Process(NamedTuple):
    experiment: Experiment
    rank: int
    folder: Path
    variables: dict[str, str]


@contextlib.contextmanager
def started(
    experiment: Experiment, selection: str, folder: Path
) -> Iterator[dict[Connection, int]]:
    """Each forked process's pipe, with the session that it leads."""
    _furnish(folder, experiment)
    gc.freeze()  # or each fork's collector copies, page by page, all that was imported
    with contextlib.ExitStack() as stack:
        plan = _two_servers if experiment.peer else _one_launch
        sessions: dict[Connection, int] = {}
        for each in plan(experiment, selection, folder, stack):
            ours, theirs = multiprocessing.Pipe()
            fork = multiprocessing.get_context("fork")
            process = fork.Process(target=serve_rank, args=(*each, theirs))
            process.start()
            stack.callback(_end, process)
            theirs.close()
            sessions[stack.enter_context(ours)] = process.pid or 0
        try:
            yield sessions
        except TimeoutError:
            for session in sessions.values():
                show_stacks(session)  # so that the log says where each process waits
            raise


def install_plugin(entry_point: str, site: Path) -> None:
    info = site / "reproducer_plugin-0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: reproducer-plugin\nVersion: 0\n")
    (info / "entry_points.txt").write_text(f"[vllm.general_plugins]\nreproducer = {entry_point}\n")


def _furnish(folder: Path, experiment: Experiment) -> None:
    checkpoint, reference = checkpoint_for(experiment.launch)
    (folder / "model").symlink_to(checkpoint)
    for number, targets in enumerate(experiment.adapters, 1):
        (folder / f"adapter-{number}").symlink_to(adapter_for(reference, targets))
    (folder / "log").touch()
    if experiment.peer:
        (folder / PEERS_FOLDER).mkdir()
        for shared in ("model", "log", drafts.FILE):
            (folder / PEERS_FOLDER / shared).symlink_to(folder / shared)
    for file, data in experiment.files.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(data)
    if experiment.plugin:
        install_plugin(experiment.plugin, folder)


def _one_launch(
    experiment: Experiment, selection: str, folder: Path, stack: contextlib.ExitStack
) -> Iterator[_Process]:
    """A server, or one offline engine for each DP rank."""
    variables = {**_variables(experiment, folder, folder / TRACES[0]), VARIABLE: selection}
    if experiment.served or experiment.launch.dp == 1:
        yield _Process(experiment, 0, folder, variables)
        return
    variables["VLLM_DP_SIZE"] = str(experiment.launch.dp)
    variables["VLLM_DP_MASTER_IP"] = "127.0.0.1"
    variables["VLLM_DP_MASTER_PORT"] = str(stack.enter_context(claimed_ports()))
    for rank in range(experiment.launch.dp):
        own = dict.fromkeys(["VLLM_DP_RANK", "VLLM_DP_RANK_LOCAL"], str(rank))
        yield _Process(experiment, rank, folder, {**variables, **own})


def _two_servers(
    experiment: Experiment, selection: str, folder: Path, stack: contextlib.ExitStack
) -> Iterator[_Process]:
    """The first one sends the requests. The peer may have a selection of its own."""
    table = folder / "rank-table.json"
    launch, peer = (
        apart.with_addresses(each, stack.enter_context(claimed_ports()), table)
        for each in experiment.launches
    )
    apart.write_rank_table(table, launch, peer)
    yield from _one_launch(replace(experiment, launch=launch, peer=peer), selection, folder, stack)
    waiting = replace(experiment, launch=peer, peer=None, requests=())
    variables = _variables(waiting, folder / PEERS_FOLDER, folder / TRACES[1])
    if selection == "none" or VARIABLE not in variables:
        variables[VARIABLE] = selection
    yield _Process(waiting, 0, folder / PEERS_FOLDER, variables)


def _variables(experiment: Experiment, folder: Path, trace: Path) -> dict[str, str]:
    return {
        emulator.SOC_VARIABLE: experiment.launch.soc,
        emulator.TRACE_VARIABLE: str(trace),
        # With the scheduler in the caller's process, all requests arrive before the first step.
        "VLLM_ENABLE_V1_MULTIPROCESSING": str(int(not experiment.schedules_in_caller)),
        **(_SERVED if experiment.served else {"VLLM_USE_V1": "1"}),
        "VLLM_CACHE_ROOT": str(folder),
        "VLLM_RPC_BASE_PATH": ".",  # a socket's path may have only 107 characters
        **experiment.launch.variables,
    }


def _end(process: Any) -> None:
    process.kill()
    end_session(process.pid)
    process.join()
