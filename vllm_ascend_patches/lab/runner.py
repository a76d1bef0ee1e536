"""The one runner. vLLM is imported once, and each experiment is forked from here."""

from __future__ import annotations

import contextlib
import functools
import gc
import importlib
import multiprocessing
import random
import socket
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

import torch

from vllm_ascend_patches.emulator import launch as emulator
from vllm_ascend_patches.emulator.meter import read_trace
from vllm_ascend_patches.lab.checkpoints import checkpoint_for
from vllm_ascend_patches.lab.experiment import Experiment
from vllm_ascend_patches.lab.judge import Outcome, Trace, explain_failure, score
from vllm_ascend_patches.lab.rank import serve_rank
from vllm_ascend_patches.lab.sessions import end_session, show_stacks
from vllm_ascend_patches.variables import VARIABLE

# None of these loads a plugin or a layer of vllm-ascend's, so a fork starts as a new process would.
_IMPORT_ONCE = (
    "compressed_tensors",
    "networkx",
    "numba",
    "torch._inductor.compile_fx",
    "torch._inductor.fx_passes.post_grad",
    "torch.utils.cpp_extension",
    "transformers.models.qwen2_5_omni.modeling_qwen2_5_omni",
    "transformers.models.qwen2_5_vl.processing_qwen2_5_vl",
    "transformers.models.qwen2_vl.image_processing_qwen2_vl",
    "vllm.entrypoints.llm",
    "vllm.model_executor.model_loader",
    "vllm.v1.engine.core",
    "vllm.v1.executor.multiproc_executor",
)
# vLLM counts upwards from the port that it is given, so stay below those that the kernel hands out.
_DP_PORTS = range(20_000, 32_000, 20)


class _NoAnswer(Exception):
    pass


def run(experiment: Experiment, selection: str) -> Outcome:
    """`selection` is the value of VLLM_ASCEND_PATCHES. It runs on this process's torch_npu."""
    _warm_up()
    started = time.monotonic()
    outcome = _run_once(experiment, selection)
    # vLLM picks a free port and binds it later, so another launch can take it in between.
    if "EADDRINUSE" in outcome.log:
        outcome = _run_once(experiment, selection)
    steps_vary = experiment.launch.dp > 1 and experiment.launch.pp > 1
    return replace(outcome, seconds=time.monotonic() - started, steps_vary=steps_vary)


def _run_once(experiment: Experiment, selection: str) -> Outcome:
    launch = experiment.launch
    with tempfile.TemporaryDirectory(prefix="verify-") as name:
        folder = Path(name)
        checkpoint, reference = checkpoint_for(experiment.checkpoint, launch.dtype)
        (folder / "model").symlink_to(checkpoint)
        (folder / "log").touch()
        for file, data in experiment.files.items():
            (folder / file).write_bytes(data)
        if experiment.plugin:
            install_plugin(experiment.plugin, folder)
        # The emulator reports a deadlock at once. This limit is for other hangs, and many ranks
        # on few cores must not be taken for one.
        patience = experiment.answer_within * max(1, launch.devices / 4)
        workers: list[Any] = []
        try:
            with _ranks(experiment, selection, folder) as pipes:
                workers = _collect(pipes, 120 + 30 * launch.devices, folder)
                at_start = _trace(folder)
                answers = _ask(pipes, patience, folder)
                events = {r: all_[len(at_start.get(r, ())) :] for r, all_ in _trace(folder).items()}
                workers_after = _ask(pipes, patience, folder) if experiment.probe else ()
        except _NoAnswer:
            failure = explain_failure(_log(folder), _trace(folder), has_started=bool(workers))
            return Outcome(*failure, workers=workers, log=_log(folder))
        except TimeoutError as error:
            return Outcome("hang", str(error), workers=workers, log=_log(folder))
        result = score(reference, answers)
        verdict = result.verdict(launch.dtype)
        return Outcome(
            verdict, str(result), result, answers, events, workers, workers_after, _log(folder)
        )


@functools.cache
def _warm_up() -> None:
    for module in _IMPORT_ONCE:
        importlib.import_module(module)
    # The first trace fills tables that each worker would otherwise fill for itself.
    torch.compile(lambda x: (x * 2).softmax(0), backend="aot_eager", dynamic=True)(torch.ones(2))


def install_plugin(entry_point: str, site: Path) -> None:
    info = site / "reproducer_plugin-0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: reproducer-plugin\nVersion: 0\n")
    (info / "entry_points.txt").write_text(f"[vllm.general_plugins]\nreproducer = {entry_point}\n")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


@contextlib.contextmanager
def dp_ports() -> Iterator[int]:
    """The first of a run of ports. On a shared one, two launches' ranks would meet each other."""
    for first in random.SystemRandom().sample(_DP_PORTS, len(_DP_PORTS)):
        with socket.socket() as claim:
            try:
                claim.bind(("127.0.0.1", first + _DP_PORTS.step - 1))
            except OSError:
                continue
            yield first
            return
    raise OSError(f"No ports are free from {_DP_PORTS.start} to {_DP_PORTS.stop}")


@contextlib.contextmanager
def _ranks(experiment: Experiment, selection: str, folder: Path) -> Iterator[list[Connection]]:
    launch = experiment.launch
    variables = {
        VARIABLE: selection,
        emulator.SOC_VARIABLE: launch.soc,
        emulator.TRACE_VARIABLE: str(folder / "trace"),
        # With the scheduler in the caller's process, all requests arrive before the first step.
        "VLLM_ENABLE_V1_MULTIPROCESSING": str(int(not experiment.schedules_in_caller)),
        "VLLM_USE_V1": "1",
        "VLLM_CACHE_ROOT": str(folder),
        "VLLM_RPC_BASE_PATH": str(folder),
        **launch.variables,
    }
    gc.freeze()  # or each fork's collector copies, page by page, all that was imported
    with contextlib.ExitStack() as stack:
        if launch.dp > 1:
            variables["VLLM_DP_SIZE"] = str(launch.dp)
            variables["VLLM_DP_MASTER_IP"] = "127.0.0.1"
            variables["VLLM_DP_MASTER_PORT"] = str(stack.enter_context(dp_ports()))
        pipes, sessions = [], []
        for rank in range(launch.dp):
            if launch.dp > 1:
                variables["VLLM_DP_RANK"] = variables["VLLM_DP_RANK_LOCAL"] = str(rank)
            ours, theirs = multiprocessing.Pipe()
            process = multiprocessing.get_context("fork").Process(
                target=serve_rank, args=(experiment, rank, folder, variables, theirs)
            )
            process.start()
            stack.callback(_end, process)
            sessions.append(process.pid)
            theirs.close()
            pipes.append(stack.enter_context(ours))
        try:
            yield pipes
        except TimeoutError:
            for session in filter(None, sessions):
                show_stacks(session)  # so that the log says where each process waits
            raise


def _end(process: Any) -> None:
    process.kill()
    end_session(process.pid)
    process.join()


def _ask(pipes: Sequence[Connection], seconds: float, folder: Path) -> list[Any]:
    for pipe in pipes:
        pipe.send("go on")
    return _collect(pipes, seconds, folder)


def _collect(pipes: Sequence[Connection], seconds: float, folder: Path) -> list[Any]:
    """One list from each rank, joined in the order of the ranks."""
    deadline = time.monotonic() + seconds
    received: dict[Any, list[Any]] = {}
    while waiting := [pipe for pipe in pipes if pipe not in received]:
        # vLLM reads one worker's reply, so another's exception can leave it waiting for ever.
        has_raised = "WorkerProc hit an exception" in _log(folder)
        ready: list[Any] = wait(waiting, timeout=len(pipes) + 1 if has_raised else 0.5)
        if not ready and has_raised:
            verdict, cause = explain_failure(_log(folder), _trace(folder), has_started=True)
            if verdict == "crash":
                raise TimeoutError(f"no answer after a worker's {cause}")
            raise _NoAnswer
        if not ready and time.monotonic() > deadline:
            raise TimeoutError(f"no answer within {seconds:.0f} s")
        for pipe in ready:
            with contextlib.suppress(EOFError):
                received[pipe] = pipe.recv()
            if received.get(pipe) is None:
                raise _NoAnswer
    return [item for pipe in pipes for item in received[pipe]]


def _trace(folder: Path) -> Trace:
    return {r: events for r, events in read_trace(folder / "trace").items() if r is not None}


def _log(folder: Path) -> str:
    return (folder / "log").read_text(errors="replace")
