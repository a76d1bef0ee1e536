"""Upstream: under FlashComm1 the MTP model gets its rank's share of the inputs, in new tensors.
Right: a graph reads the memory that it was captured on, and rotary needs every token's position.
Fix: copy each share into a lasting buffer, and give GLM's decoder layer the positions uncut.
"""

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import State

_IN_GRAPHS = Switch()
_BUFFERS = State[dict[str, torch.Tensor]](__name__, "buffers")  # on the MTP model


@after("vllm_ascend.spec_decode.mtp_proposer:MtpProposer.load_model", releases="<0.18")
def notice_flashcomm1(drafter: Any) -> None:
    if not drafter.enable_shared_expert_dp:
        return
    model = getattr(drafter.model, "runnable", drafter.model)  # full graphs wrap it
    if not drafter.vllm_config.model_config.use_mla:  # MLA has its angles from the metadata
        for layer in model.model.layers.values():
            _give_all_positions(layer.mtp_block, drafter.positions)
    elif drafter.runner.use_aclgraph:  # vLLM traces no other MTP model
        rows = drafter.runner.cudagraph_batch_sizes[-1]
        inputs = {"positions": drafter.positions, "hidden_states": drafter.hidden_states}
        _BUFFERS.set(model, {name: each[:rows].clone() for name, each in inputs.items()})
        _IN_GRAPHS.turn_on(model)


@wraps("drafter.maybe_pad_and_reduce", releases=">=0.18")
def undo_the_sum(original: Function, drafter: Any, states: Any, positions: Any) -> Any:
    """This rotary gathers the positions again, but each is still the sum over the TP ranks."""
    states, share = original(drafter, states, positions)
    config = drafter.vllm_config
    if share is not positions and not config.model_config.use_mla:
        share = share // config.parallel_config.tensor_parallel_size
    return states, share


def _give_all_positions(block: Any, positions: torch.Tensor) -> None:
    from vllm.forward_context import get_forward_context

    def uncut(_: Any, args: Any, inputs: dict[str, Any]) -> Any:
        return args, {**inputs, "positions": positions[: get_forward_context().num_tokens]}

    block.register_forward_pre_hook(uncut, with_kwargs=True)


@wraps("model:__call__", releases="<0.18", when=_IN_GRAPHS)
def copy_into_buffers(original: Function, model: Any, *args: Any, **inputs: Any) -> Any:
    for name, buffer in (_BUFFERS.get(model) or {}).items():
        if len(share := inputs[name]) <= len(buffer):  # no graph is longer
            inputs[name] = buffer[: len(share)].copy_(share)
    return original(model, *args, **inputs)
