"""Probes for `reported` faults. Each raises at a cause whose effect only a device would show.

They watch calls of torch and torch_npu, so they work on a real device too.
"""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Any, Callable

from vllm_ascend_patches.runtime.edits import around
from vllm_ascend_patches.runtime.hooks import Function

SAME_GRAPH_MODE = f"{__name__}:same_graph_mode"
DEFINED_ROWS = f"{__name__}:defined_rows"
LOAD_ADAPTER = f"{__name__}:load_adapter"


class CauseFoundError(RuntimeError):
    """Raised by a probe, not by upstream's code."""


def watching(owner: object, name: str) -> Callable[[Function], Function]:
    """The decorated function runs in that place from now on, and gets the original first."""

    def install(wrapper: Function) -> Function:
        setattr(owner, name, around(getattr(owner, name), wrapper))
        return wrapper

    return install


@functools.cache  # a probe is called again after the requests
def same_graph_mode(worker: Any) -> list[bool]:
    """All DP ranks replay a graph in a step, or none does. It lists which steps did."""
    import torch
    from vllm.distributed import get_dp_group

    steps: list[bool] = []
    replays: list[object] = []

    @watching(torch.npu.NPUGraph, "replay")  # type: ignore[attr-defined]
    def note_replay(original: Function, graph: object) -> None:
        replays.append(graph)
        original(graph)

    @watching(worker.model_runner, "_dummy_run")
    def compare(original: Function, *args: Any, **kwargs: Any) -> Any:
        replays.clear()
        result = original(*args, **kwargs)
        steps.append(bool(replays))
        group = get_dp_group()
        replayed = [False] * group.world_size
        torch.distributed.all_gather_object(replayed, steps[-1], group.cpu_group)
        if len(set(replayed)) > 1:
            raise CauseFoundError(
                f"DP rank {replayed.index(True)} replayed a graph in a step "
                f"that rank {replayed.index(False)} ran eagerly"
            )
        return result

    @watching(worker.model_runner, "execute_model")
    def compare_unless_empty(original: Function, scheduled: Any, *args: Any, **kwargs: Any) -> Any:
        step = functools.partial(original, scheduled, *args, **kwargs)
        return compare(step) if scheduled.total_num_scheduled_tokens else step()

    return steps


def load_adapter(worker: Any) -> None:
    """The experiment's first, at start-up, as --lora-modules does."""
    from vllm.lora.request import LoRARequest

    worker.model_runner.add_lora(LoRARequest("adapter", 1, str(Path("adapter-1").resolve())))


@functools.cache
def defined_rows(worker: Any) -> None:
    """Unpermute reads only rows that an expert has computed, or zeros. For eager launches."""
    import torch
    import torch_npu
    import vllm_ascend.vllm_ascend_C  # noqa: F401  (it defines the first operator)

    computed: list[int] = []

    @watching(torch.ops._C_ascend, "npu_moe_init_routing_custom")
    @watching(torch_npu, "npu_moe_init_routing_v2")
    def count_rows(original: Function, *args: Any, **kwargs: Any) -> Any:
        rows, places, counts, scales = original(*args, **kwargs)
        computed.append(int(counts.sum()))
        return rows, places, counts, scales

    @watching(torch_npu, "npu_moe_token_unpermute")
    def check_places(original: Function, **call: Any) -> Any:
        count = computed.pop()
        for place in sorted(set(call["sorted_indices"].tolist())):
            if place < 0:
                raise CauseFoundError(f"unpermute is told to read row {place}")
            if place >= count and call["permuted_tokens"][place].ne(0).any():
                raise CauseFoundError(
                    f"unpermute is told to read row {place}, which nothing has written"
                )
        return original(**call)
