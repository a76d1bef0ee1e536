"""Hands the block what the ranks agreed on for this step."""

from types import SimpleNamespace
from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wake, wraps

_BLOCK = "vllm_ascend.models.deepseek_v2:CustomDeepseekV2MoE"
_step = SimpleNamespace(metadata=None)


@wraps(f"{_BLOCK}.__init__")
def wake_under_dp(original: Function, block: Any, *args: Any, **kwargs: Any) -> None:
    original(block, *args, **kwargs)
    if block.dp_size > 1:
        wake("dp-idle-rank-step")
        if not 1 < block.experts.ep_size < 16:
            wake("dp-token-exchange")  # where selected, it saves each step an all-reduce


@wraps("vllm_ascend.worker.model_runner_v1:NPUModelRunner._dummy_run", dormant=True)
def note_idle_step(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    if "with_prefill" in kwargs:  # the profile run does not say
        _step.metadata = SimpleNamespace(num_prefills=int(kwargs["with_prefill"]))
    try:
        return original(runner, *args, **kwargs)
    finally:
        _step.metadata = None


@wraps(f"{_BLOCK}.forward", dormant=True)
def follow_peers(
    original: Function, block: Any, hidden_states: Any, attn_metadata: Any = None, **kwargs: Any
) -> Any:
    return original(block, hidden_states, attn_metadata or _step.metadata, **kwargs)
