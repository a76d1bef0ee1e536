"""The one runner. vLLM is imported once, and each experiment is forked from here."""

from __future__ import annotations

import contextlib
import functools
import importlib
import re
import tempfile
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Callable

import torch

from vllm_ascend_patches.emulator import gaps, transfers
from vllm_ascend_patches.emulator.meter import read_trace, was_a_rank
from vllm_ascend_patches.lab import drafts
from vllm_ascend_patches.lab.checkpoints import checkpoint_for
from vllm_ascend_patches.lab.config_class import with_config_class
from vllm_ascend_patches.lab.experiment import Answer, Experiment, Request
from vllm_ascend_patches.lab.judge import (
    TOLERANCE,
    Outcome,
    Trace,
    explain_failure,
    score,
    with_drafts,
    with_replies,
)
from vllm_ascend_patches.lab.processes import TRACES, started
from vllm_ascend_patches.lab.respelling import respelt
from vllm_ascend_patches.lab.sessions import killed_members
from vllm_ascend_patches.lab.traffic.client import Reply
from vllm_ascend_patches.launch.differences import CannotRehearse
from vllm_ascend_patches.plan.installation import is_release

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
# The front end logs a traceback for a request that it answers with status 400, and vLLM one for
# an optional module that it cannot import.
_HARMLESS = re.compile(r".*(\[serving_completion|WARNING .*\[import_utils)\.py:.*\n")
# From 0.18 on. A forked engine's lines start alike, but its own name follows.
_REJECTED_REQUEST = re.compile(r"(?m)^(\(APIServer pid=\d+\) )+(?!ERROR|\().*\n")
_LONGEST_OPERATOR = 60  # seconds, for a kernel in Triton's interpreter on a crowded host


class _NoAnswer(Exception):
    pass


@dataclass
class _Heard:
    """What a launch has sent so far."""

    workers: Sequence[Any] = ()
    answers: Sequence[Answer] = ()  # to the plain requests
    events: Trace = field(default_factory=dict)
    replies: list[Reply] = field(default_factory=list)  # to a server's later waves
    last_wave: Sequence[Request] = ()
    served: dict[str, int] = field(default_factory=dict)
    workers_after: Sequence[Any] = ()
    failure: tuple[str, str] | None = None  # a verdict and its cause


def run(
    experiment: Experiment,
    selection: str,
    progress: Callable[[str], None] = lambda step: None,
    patience: float = 1,
) -> Outcome:
    """`selection` is the value of VLLM_ASCEND_PATCHES. It runs on this process's torch_npu.

    Ranks that still compute get `patience` times as long before the launch counts as hung.
    """
    warm_up()
    launch, *peers = (with_config_class(respelt(each)) for each in experiment.launches)
    experiment = replace(experiment, launch=launch, peer=next(iter(peers), None))
    began = time.monotonic()
    try:
        checkpoint_for(experiment.launch)
    except CannotRehearse as error:  # as where a newer transformers cannot be installed
        return Outcome("not-emulated", str(error))
    outcome = _run_once(experiment, selection, progress, patience)
    # vLLM picks a free port and binds it later, so another launch can take it in between.
    if "EADDRINUSE" in outcome.log:
        outcome = _run_once(experiment, selection, progress, patience)
    is_ahead = launch.switch("async-scheduling") or bool(peers)
    steps_vary = is_ahead or (launch.dp > 1 and bool(launch.pp > 1 or launch.speculation))
    return replace(outcome, seconds=time.monotonic() - began, steps_vary=steps_vary)


def _run_once(
    experiment: Experiment, selection: str, progress: Callable[[str], None], patience: float
) -> Outcome:
    launch = experiment.launch
    with tempfile.TemporaryDirectory(prefix="verify-") as name:
        folder = Path(name)
        _, reference = checkpoint_for(launch)
        heard = _Heard()
        try:
            with started(experiment, selection, folder) as ranks:
                _listen(heard, experiment, ranks, folder, progress, patience)
        except _NoAnswer as error:
            log = _failures_in_log(folder, has_started=bool(heard.workers))
            heard.failure = explain_failure(log, _trace(folder), has_started=bool(heard.workers))
            if error.args and "Traceback" not in log:
                heard.failure = "crash", error.args[0]
        except TimeoutError as error:
            heard.failure = "hang", str(error)
        if heard.failure and not (heard.answers or heard.replies):
            return Outcome(*heard.failure, workers=heard.workers, log=_log(folder))
        progress("scoring the answers against transformers")
        dtype = "W8A8" if launch.quantized else launch.dtype
        outcome = replace(_judge(heard, reference, dtype), log=_log(folder))
        # A connector's thread swallows its errors, and the request goes on without its KV cache.
        if (
            experiment.peer
            and outcome.verdict != "right"
            and (gap := gaps.explain(outcome.log, ""))
        ):
            return Outcome("not-emulated", gap, log=outcome.log)
        if launch.speculation and outcome.score:
            # A draft has the rounding of the model, and then that of the MTP layer.
            counts = drafts.count(folder, reference, heard.answers, launch, 2 * TOLERANCE[dtype])
            outcome = with_drafts(outcome, counts)
        return outcome


def _listen(
    heard: _Heard,
    experiment: Experiment,
    ranks: Mapping[Connection, int],
    folder: Path,
    progress: Callable[[str], None],
    patience: float,
) -> None:
    devices = experiment.devices
    # The emulator reports a deadlock at once. This limit is for other hangs, and many ranks
    # on few cores must not be taken for one.
    seconds = experiment.answer_within * max(1, devices / 4)
    ask = functools.partial(_ask, ranks, seconds, patience, folder)
    heard.workers = _collect(ranks, 120 + 30 * devices, patience, folder)
    at_start = _trace(folder)
    progress(f"sending {sum(map(len, experiment.requests))} requests")
    heard.answers = ask()
    heard.events = {r: all_[len(at_start.get(r, ())) :] for r, all_ in _trace(folder).items()}
    if experiment.served:
        for wave in experiment.requests[experiment.plain_waves :]:
            heard.last_wave = wave
            heard.replies += ask()
        (counters,) = ask()
        heard.served = {"requests": len(heard.answers) + len(heard.replies), **counters}
        if experiment.peer:
            heard.served["transfers"] = transfers.count(folder / TRACES[0])
    elif experiment.probe:
        heard.workers_after = ask()


def _judge(heard: _Heard, reference: Path, dtype: str) -> Outcome:
    """A wrong answer is worse than a later failure, which must not hide it."""
    result = score(reference, heard.answers)
    plain_is_right = result.verdict(dtype) == "right"
    if plain_is_right and heard.replies:
        result = with_replies(result, reference, heard.replies, dtype)
    outcome = Outcome(
        *(result.verdict(dtype), str(result), result, heard.answers, heard.events),
        *(heard.workers, heard.workers_after),
        served=heard.served,
        plain_is_right=plain_is_right and bool(heard.answers),
    )
    if not heard.failure or outcome.verdict != "right":
        return outcome
    verdict, cause = heard.failure
    kinds = sorted({kind for each in heard.last_wave for kind in each.kinds})
    when = f", at requests of other kinds ({', '.join(kinds)})" if kinds else ""
    detail = f"after {len(heard.answers) + len(heard.replies)} right answers{when}: {cause}"
    return replace(outcome, verdict=verdict, detail=detail, score=None)


@functools.cache
def warm_up() -> None:
    # tqdm's own lock is shared with each fork, and one that is killed would keep it for ever.
    importlib.import_module("tqdm").tqdm.set_lock(threading.RLock())
    for module in _IMPORT_ONCE:
        importlib.import_module(module)
    # The first trace fills tables that each worker would otherwise fill for itself.
    torch.compile(lambda x: (x * 2).softmax(0), backend="aot_eager", dynamic=True)(torch.ones(2))


def _ask(
    pipes: Mapping[Connection, int], seconds: float, patience: float, folder: Path
) -> list[Any]:
    for pipe in pipes:
        pipe.send("go on")
    return _collect(pipes, seconds, patience, folder)


def _collect(
    pipes: Mapping[Connection, int], seconds: float, patience: float, folder: Path
) -> list[Any]:
    """One list from each rank, joined in the order of the ranks."""
    began = time.monotonic()
    received: dict[Any, list[Any]] = {}
    while waiting := [pipe for pipe in pipes if pipe not in received]:
        # vLLM reads one worker's reply, so another's exception can leave it waiting for ever.
        has_raised = "WorkerProc hit an exception" in _log(folder)
        ready: list[Any] = wait(waiting, timeout=len(pipes) + 1 if has_raised else 0.5)
        if not ready and has_raised:
            log = _failures_in_log(folder, has_started=True)
            verdict, cause = explain_failure(log, _trace(folder), has_started=True)
            if verdict == "crash":
                raise TimeoutError(f"no answer after a worker's {cause}")
            raise _NoAnswer
        # vLLM may wait for minutes for a worker that was killed, as for want of memory.
        if not ready and (death := _death(pipes.values(), folder)):
            raise _NoAnswer(death)
        waited = time.monotonic() - began
        if not ready and waited > seconds:
            if not _is_computing(folder):
                raise TimeoutError(f"no answer within {seconds:.0f} s")
            if waited > seconds * patience:
                raise TimeoutError(f"no answer within {seconds * patience:.0f} s")
        for pipe in ready:
            with contextlib.suppress(EOFError):
                received[pipe] = pipe.recv()
            if received.get(pipe) is None:
                raise _NoAnswer
    return [item for pipe in pipes for item in received[pipe]]


def _is_computing(folder: Path) -> bool:
    """Each operator adds a line to its rank's trace."""
    files = (file for trace in TRACES for file in (folder / trace).glob("*.jsonl"))
    return any(time.time() - file.stat().st_mtime < _LONGEST_OPERATOR for file in files)


def _death(sessions: Iterable[int], folder: Path) -> str | None:
    if noticed := re.search(r"\w+ proc \S+ died unexpectedly", _log(folder)):
        return noticed[0]
    for session in sessions:
        for parent, sentence in killed_members(session):
            # A rank lives on without its EPLB planner.
            if not any(was_a_rank(folder / trace, parent) for trace in TRACES):
                return sentence
    return None


def _trace(folder: Path) -> Trace:
    """A peer's ranks have negative numbers."""
    own, peers = (read_trace(folder / trace).items() for trace in TRACES)
    trace = {rank: events for rank, events in own if rank is not None}
    return {**trace, **{-1 - rank: events for rank, events in peers if rank is not None}}


def _failures_in_log(folder: Path, *, has_started: bool) -> str:
    log = _HARMLESS.sub("", _log(folder))
    return _REJECTED_REQUEST.sub("", log) if has_started and is_release(">=0.18") else log


def _log(folder: Path) -> str:
    """Less the colours that vLLM gives each line's prefix."""
    return re.sub(r"\x1b\[[\d;]*m", "", (folder / "log").read_text(errors="replace"))
