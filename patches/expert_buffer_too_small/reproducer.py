"""A plugin holds each call against the kernel's use of the buffer. The emulator has no buffer."""

from typing import Any

import wrapt

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.probes import CauseFoundError, watching
from vllm_ascend_patches.runtime.hooks import Function

_MB = 2**20


def check_buffer() -> None:
    import torch
    from vllm.distributed import get_ep_group

    configs: dict[object, Any] = {}

    @watching(torch.distributed, "new_group")
    def note_size(original: Function, *args: Any, **kwargs: Any) -> Any:
        group = original(*args, **kwargs)
        configs[group] = getattr(kwargs.get("pg_options"), "hccl_config", None)
        return group

    def check(original: Function, method: Any, **call: Any) -> Any:
        size = configs[get_ep_group().device_group]["hccl_buffer_size"] * _MB
        values = call["topk_ids"].numel() * call["hidden_states"].shape[1]
        # A third holds the int8 rows. The rest, less 3 MB, holds the 16-bit results.
        if 2 * values > size - size // 3 - 3 * _MB:
            raise CauseFoundError(f"the kernel's rows overrun its buffer of {size // _MB} MB")
        return original(method, **call)

    wrapt.register_post_import_hook(
        lambda module: watching(module.FusedAlltoAllCommImpl, "fused_experts")(check),
        "vllm_ascend.ops.fused_moe.moe_comm_method",
    )


# The least buffer has 200 MB. The profile run has the largest batch.
_WIDE = {"hidden_size": 4096, "num_experts_per_tok": 8, "num_hidden_layers": 1}
_LARGE = tiny(
    "qwen3_moe",
    soc="a3",
    tp=2,
    expert_parallel=True,
    w8a8=True,
    config={"quantize": "w8a8_dynamic", **_WIDE},
    requests=[[Request(23, 2)]],
    options={"max-num-batched-tokens": 4224},
    plugin=f"{__name__}:check_buffer",
    quick=True,
)

CASES = [Case(_LARGE, "crash", "overrun its buffer of 200 MB")]
