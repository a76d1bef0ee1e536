"""Upstream: a busy drafter takes the fused W8A8 all-to-all, and an idle one the plain all-to-all.
Right: all ranks take the same, and the fused kernel has no use for an MTP layer in float.
Fix: under DP, or with a float MTP layer, the drafter always takes the plain one.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import Scoped

_DRAFTER = "vllm_ascend.spec_decode.mtp_proposer:MtpProposer"
_WITH_FUSED_EXCHANGE = Switch()
_IS_DRAFTING = Scoped[bool]()


@after(f"{_DRAFTER}.load_model")
def notice_fused_exchange(drafter: Any) -> None:
    config = drafter.vllm_config.model_config.hf_config
    is_fused = getattr(config, "moe_quantize", getattr(config, "quantize", "")) == "w8a8_dynamic"
    layers = [each for each in drafter.model.modules() if hasattr(each, "moe_instance_id")]
    is_float = any(layer.quant_type.name == "NONE" for layer in layers)
    if is_fused and (is_float or drafter.runner.dp_size > 1):
        _WITH_FUSED_EXCHANGE.turn_on()


@wraps(f"{_DRAFTER}._propose", when=_WITH_FUSED_EXCHANGE)
@wraps(f"{_DRAFTER}.dummy_run", when=_WITH_FUSED_EXCHANGE)
def note_drafting(original: Function, *args: Any, **kwargs: Any) -> Any:
    with _IS_DRAFTING.holding(True):
        return original(*args, **kwargs)


@wraps("runner._select_moe_comm_method", when=_WITH_FUSED_EXCHANGE)
def take_plain_all_to_all(original: Function, runner: Any, num_tokens: int) -> Any:
    method = original(runner, num_tokens)
    if _IS_DRAFTING.value and method is not None and method.name == "FUSED_ALLTOALL":
        return type(method).ALLTOALL
    return method
