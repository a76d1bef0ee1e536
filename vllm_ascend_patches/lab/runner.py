"""The one runner. vLLM is imported once, and each experiment is forked from here."""

from __future__ import annotations

import contextlib
import functools
import gc
import importlib
import multiprocessing
import re
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Callable

import torch

from vllm_ascend_patches.emulator import launch as emulator
from vllm_ascend_patches.emulator.meter import read_trace, was_a_rank
from vllm_ascend_patches.lab.checkpoints import checkpoint_for
from vllm_ascend_patches.lab.config_class import with_config_class
from vllm_ascend_patches.lab.experiment import Experiment
from vllm_ascend_patches.lab.judge import Outcome, Trace, explain_failure, score
from vllm_ascend_patches.lab.ports import claimed_ports
from vllm_ascend_patches.lab.rank import serve_rank
from vllm_ascend_patches.lab.sessions import end_session, killed_members, show_stacks
from vllm_ascend_patches.launch.differences import CannotRehearse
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
_SERVED = {
    "VLLM_WORKER_MULTIPROC_METHOD": "fork",
    # Many ranks on few cores are slow. The runner has its own limit.
    "VLLM_EXECUTE_MODEL_TIMEOUT_SECONDS": "3600",
}


class _NoAnswer(Exception):
    pass


def run(
    experiment: Experiment, selection: str, progress: Callable[[str], None] = lambda step: None
) -> Outcome:
    """`selection` is the value of VLLM_ASCEND_PATCHES. It runs on this process's torch_npu."""
    warm_up()
    experiment = replace(experiment, launch=with_config_class(experiment.launch))
    started = time.monotonic()
    try:
        checkpoint_for(experiment.launch)
    except CannotRehearse as error:  # as where a newer transformers cannot be installed
        return Outcome("not-emulated", str(error))
    outcome = _run_once(experiment, selection, progress)
    # vLLM picks a free port and binds it later, so another launch can take it in between.
    if "EADDRINUSE" in outcome.log:
        outcome = _run_once(experiment, selection, progress)
    steps_vary = experiment.launch.dp > 1 and experiment.launch.pp > 1
    return replace(outcome, seconds=time.monotonic() - started, steps_vary=steps_vary)


def _run_once(experiment: Experiment, selection: str, progress: Callable[[str], None]) -> Outcome:
    launch = experiment.launch
    with tempfile.TemporaryDirectory(prefix="verify-") as name:
        folder = Path(name)
        checkpoint, reference = checkpoint_for(launch)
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
            with _ranks(experiment, selection, folder) as ranks:
                workers = _collect(ranks, 120 + 30 * launch.devices, folder)
                at_start = _trace(folder)
                progress(f"sending {sum(map(len, experiment.requests))} requests")
                answers = _ask(ranks, patience, folder)
                events = {r: all_[len(at_start.get(r, ())) :] for r, all_ in _trace(folder).items()}
                workers_after = _ask(ranks, patience, folder) if experiment.probe else ()
        except _NoAnswer as error:
            failure = explain_failure(_log(folder), _trace(folder), has_started=bool(workers))
            if error.args and "Traceback" not in _log(folder):
                failure = "crash", error.args[0]
            return Outcome(*failure, workers=workers, log=_log(folder))
        except TimeoutError as error:
            return Outcome("hang", str(error), workers=workers, log=_log(folder))
        progress("scoring the answers against transformers")
        result = score(reference, answers)
        verdict = result.verdict("W8A8" if launch.quantized else launch.dtype)
        return Outcome(
            verdict, str(result), result, answers, events, workers, workers_after, _log(folder)
        )


@functools.cache
def warm_up() -> None:
    for module in _IMPORT_ONCE:
        importlib.import_module(module)
    # The first trace fills tables that each worker would otherwise fill for itself.
    torch.compile(lambda x: (x * 2).softmax(0), backend="aot_eager", dynamic=True)(torch.ones(2))


def install_plugin(entry_point: str, site: Path) -> None:
    info = site / "reproducer_plugin-0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: reproducer-plugin\nVersion: 0\n")
    (info / "entry_points.txt").write_text(f"[vllm.general_plugins]\nreproducer = {entry_point}\n")


@contextlib.contextmanager
def _ranks(experiment: Experiment, selection: str, folder: Path) -> Iterator[dict[Connection, int]]:
    """Each forked process's pipe, with the session that it leads."""
    launch = experiment.launch
    variables = {
        emulator.SOC_VARIABLE: launch.soc,
        emulator.TRACE_VARIABLE: str(folder / "trace"),
        # With the scheduler in the caller's process, all requests arrive before the first step.
        "VLLM_ENABLE_V1_MULTIPROCESSING": str(int(not experiment.schedules_in_caller)),
        **(_SERVED if experiment.served else {"VLLM_USE_V1": "1"}),
        "VLLM_CACHE_ROOT": str(folder),
        "VLLM_RPC_BASE_PATH": ".",  # a socket's path may have only 107 characters
        **launch.variables,
        VARIABLE: selection,
    }
    gc.freeze()  # or each fork's collector copies, page by page, all that was imported
    with contextlib.ExitStack() as stack:
        processes = 1 if experiment.served else launch.dp
        if processes > 1:
            variables["VLLM_DP_SIZE"] = str(launch.dp)
            variables["VLLM_DP_MASTER_IP"] = "127.0.0.1"
            variables["VLLM_DP_MASTER_PORT"] = str(stack.enter_context(claimed_ports()))
        ranks: dict[Connection, int] = {}
        for rank in range(processes):
            if processes > 1:
                variables["VLLM_DP_RANK"] = variables["VLLM_DP_RANK_LOCAL"] = str(rank)
            ours, theirs = multiprocessing.Pipe()
            process = multiprocessing.get_context("fork").Process(
                target=serve_rank, args=(experiment, rank, folder, variables, theirs)
            )
            process.start()
            stack.callback(_end, process)
            theirs.close()
            ranks[stack.enter_context(ours)] = process.pid or 0
        try:
            yield ranks
        except TimeoutError:
            for session in ranks.values():
                show_stacks(session)  # so that the log says where each process waits
            raise


def _end(process: Any) -> None:
    process.kill()
    end_session(process.pid)
    process.join()


def _ask(pipes: Mapping[Connection, int], seconds: float, folder: Path) -> list[Any]:
    for pipe in pipes:
        pipe.send("go on")
    return _collect(pipes, seconds, folder)


def _collect(pipes: Mapping[Connection, int], seconds: float, folder: Path) -> list[Any]:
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
        # vLLM may wait for minutes for a worker that was killed, as for want of memory.
        if not ready and (death := _death(pipes.values(), folder)):
            raise _NoAnswer(death)
        if not ready and time.monotonic() > deadline:
            raise TimeoutError(f"no answer within {seconds:.0f} s")
        for pipe in ready:
            with contextlib.suppress(EOFError):
                received[pipe] = pipe.recv()
            if received.get(pipe) is None:
                raise _NoAnswer
    return [item for pipe in pipes for item in received[pipe]]


def _death(sessions: Iterable[int], folder: Path) -> str | None:
    if noticed := re.search(r"\w+ proc \S+ died unexpectedly", _log(folder)):
        return noticed[0]
    for session in sessions:
        for parent, sentence in killed_members(session):
            if not was_a_rank(folder / "trace", parent):  # a rank lives on without its EPLB planner
                return sentence
    return None


def _trace(folder: Path) -> Trace:
    return {r: events for r, events in read_trace(folder / "trace").items() if r is not None}


def _log(folder: Path) -> str:
    """Less the colours that vLLM gives each line's prefix."""
    return re.sub(r"\x1b\[[\d;]*m", "", (folder / "log").read_text(errors="replace"))
