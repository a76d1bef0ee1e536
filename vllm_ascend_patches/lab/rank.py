"""The body of a forked process: one data-parallel rank of a launch, or a whole server."""

from __future__ import annotations

import contextlib
import faulthandler
import gc
import inspect
import json
import logging
import os
import pkgutil
import signal
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from transformers import dynamic_module_utils

from vllm_ascend_patches import status
from vllm_ascend_patches.lab import drafts
from vllm_ascend_patches.lab.experiment import Answer, Experiment
from vllm_ascend_patches.lab.probes import watching
from vllm_ascend_patches.lab.server import served_steps
from vllm_ascend_patches.lab.sessions import SHOW_STACKS, end_session
from vllm_ascend_patches.launch import transfer
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.runtime.hooks import Function

_MTP_CLASSES = ("DeepSeekMTPModel", "Glm4MoeMTPModel")


class WorkerProbe:
    """vLLM mixes this into each worker."""

    model_runner: Any

    def describe(self, probe: str | None) -> dict[str, Any]:
        layers = [
            type(each)
            for each in self.model_runner.model.modules()
            if hasattr(each, "top_k") and hasattr(each, "quant_method")
        ]
        return {
            "status": status(),
            "probe": probe and pkgutil.resolve_name(probe)(self),
            "layers": sorted({f"{layer.__module__}.{layer.__name__}" for layer in layers}),
        }


def serve_rank(
    experiment: Experiment,
    rank: int,
    folder: Path,
    variables: Mapping[str, str],
    parent: Connection,
) -> None:
    """Sends the workers' descriptions, the answers, then the descriptions again, each when told."""
    os.setsid()
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):  # the command line's handlers
        signal.signal(stop, signal.SIG_DFL)
    log = os.open(folder / "log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.dup2(log, 1)
    os.dup2(log, 2)
    sys.stdout = sys.stderr = os.fdopen(log, "w", buffering=1)
    for handler in logging.getLogger("vllm").handlers:
        if isinstance(handler, logging.StreamHandler):
            handler.stream = sys.stdout  # setStream would flush the old one, which may be closed
    faulthandler.enable()
    faulthandler.register(SHOW_STACKS)  # forked workers inherit it
    _collect_garbage_cheaply()
    os.environ.update(variables)
    # transformers copies a checkpoint's code there by the folder's name, which all our runs share.
    dynamic_module_utils.HF_MODULES_CACHE = os.environ["HF_MODULES_CACHE"] = str(folder / "modules")
    os.chdir(folder)
    _move_torchairs_cache(os.environ.get("TORCHAIR_CACHE_HOME", str(folder / ".torchair_cache")))
    sys.path.insert(0, str(folder))
    threading.Thread(target=_die_with_parent, args=[os.getppid()], daemon=True).start()
    try:
        checkpoint = folder / "model"
        _load_model_classes(experiment.launch, checkpoint)
        if experiment.launch.speculation:
            _watch_drafts()
        _rank_tokens_untraced()
        if experiment.served:
            if experiment.quick and not transfer.side(experiment.launch):
                _hold_first_step(len(experiment.requests[0]))
            steps = served_steps(experiment, checkpoint)
        else:
            steps = _offline_steps(experiment, checkpoint, rank)
        for message in steps:
            parent.send(message)
            parent.recv()
    except BaseException:
        traceback.print_exc()
        parent.send(None)
    # A rank that left would take the others' collectives with it.
    threading.Event().wait()


def _offline_steps(experiment: Experiment, checkpoint: Path, rank: int) -> Iterator[list[Any]]:
    if experiment.quick and not experiment.schedules_in_caller:
        _hold_first_step(len(experiment.requests[rank]))
    engine = _start_engine(experiment, checkpoint)
    yield engine.collective_rpc("describe", args=(experiment.probe,))
    answers = _generate(engine, experiment, rank)
    if experiment.schedules_in_caller:  # one worker answers, so wait for the others to finish
        engine.collective_rpc("describe", args=(None,))
    yield answers
    yield engine.collective_rpc("describe", args=(experiment.probe,))


def _move_torchairs_cache(folder: str) -> None:
    """vllm-ascend has chosen one at its import, which came before the fork."""
    for name, module in sys.modules.copy().items():
        if name.startswith("vllm_ascend.") and hasattr(module, "TORCHAIR_CACHE_DIR"):
            vars(module)["TORCHAIR_CACHE_DIR"] = folder


def _collect_garbage_cheaply() -> None:
    """Each object is looked at once. vLLM's full collections would take a fifth of a run."""
    collect = gc.collect

    def collect_new(generation: int = 2) -> int:
        found = collect(generation)
        gc.freeze()
        return found

    gc.set_threshold(50_000)
    vars(gc).update(collect=collect_new, unfreeze=lambda: None)


def _die_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        threading.Event().wait(1)
    end_session(os.getpid())
    os._exit(1)


def _hold_first_step(requests: int) -> None:
    """Until all requests are in. Else chance decides which share a step, and hides faults."""
    from vllm.v1.engine.core import EngineCoreProc

    read_requests = EngineCoreProc._process_input_queue

    def read_all(core: Any) -> None:
        read_requests(core)
        if core.scheduler.has_unfinished_requests():
            while core.scheduler.get_num_unfinished_requests() < requests:
                core._handle_client_request(*core.input_queue.get())
            EngineCoreProc._process_input_queue = read_requests

    EngineCoreProc._process_input_queue = read_all  # the engine's process is forked from this one


def _watch_drafts() -> None:
    from vllm.v1.engine.core import EngineCore

    @watching(EngineCore, "_initialize_kv_caches")  # the engine's process is forked from this one
    def watch_first(original: Function, core: Any, *args: Any) -> Any:
        core.model_executor.collective_rpc(drafts.watch)
        return original(core, *args)


def _load_model_classes(launch: Launch, checkpoint: Path) -> None:
    """Given only a model's name, vLLM starts another Python to look at its class."""
    from vllm import ModelRegistry
    from vllm.plugins import load_general_plugins

    load_general_plugins()
    architecture = json.loads((checkpoint / "config.json").read_text())["architectures"][0]
    for name in [architecture, *_MTP_CLASSES * launch.runs_mtp_layer]:
        if registered := ModelRegistry.models.get(name):
            ModelRegistry.register_model(name, registered.load_model_cls())


def _start_engine(experiment: Experiment, checkpoint: Path) -> Any:
    from vllm import LLM

    if experiment.launch.switch("enforce-eager") and experiment.quick:
        import torch._dynamo

        torch._dynamo.config.disable = True
    arguments = {flag.replace("-", "_"): value for flag, value in experiment.launch.options.items()}
    del arguments["data_parallel_size"]  # offline, each rank reads that from its variables
    return LLM(str(checkpoint), worker_extension_cls=f"{__name__}.WorkerProbe", **arguments)


def _rank_tokens_untraced() -> None:
    """Only our asking for log-probabilities runs this helper. Tracing it is slow."""
    with contextlib.suppress(ImportError):  # vLLM 0.9.2 has none
        from vllm.v1.sample.ops import logprobs

        logprobs.batched_count_greater_than = inspect.unwrap(logprobs.batched_count_greater_than)


def _generate(engine: Any, experiment: Experiment, rank: int) -> list[Answer]:
    from vllm import SamplingParams
    from vllm.lora.request import LoRARequest

    requests = experiment.requests[rank]
    prompts = [request.prompt(seed=100 * rank + n) for n, request in enumerate(requests)]
    # vLLM drafts nothing for a request that asks for log-probabilities.
    top = None if experiment.launch.speculation else 5
    adapters: dict[str | None, Any] = {
        targets: LoRARequest(targets, number, str(Path(f"adapter-{number}").resolve()))
        for number, targets in enumerate(experiment.adapters, 1)
    }
    outputs = engine.generate(
        [{"prompt_token_ids": prompt} for prompt in prompts],
        [
            SamplingParams(temperature=0, max_tokens=each.new_tokens, ignore_eos=True, logprobs=top)
            for each in requests
        ],
        lora_request=[adapters.get(each.adapter) for each in requests] if adapters else None,
        use_tqdm=False,
    )
    return [
        Answer(
            prompt,
            list(output.outputs[0].token_ids),
            [
                {token: each.logprob for token, each in step.items()}
                for step in output.outputs[0].logprobs or [{}] * len(output.outputs[0].token_ids)
            ],
            request.adapter,
        )
        for request, prompt, output in zip(requests, prompts, outputs)
    ]
