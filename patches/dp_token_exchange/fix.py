"""Upstream: vLLM's layer exchanges no tokens between DP ranks, or does so in unequal sizes.
Right: every token must meet every rank's experts, and a graph replays the sizes of its capture.
Fix: all-gather the tokens and reduce-scatter the results, with all ranks padded alike.
"""

from typing import Any

import torch
from vllm.distributed import get_dp_group
from vllm.forward_context import get_forward_context

from vllm_ascend_patches.moe import dp_counts
from vllm_ascend_patches.moe.quantization import LAYER_COMMUNICATES
from vllm_ascend_patches.runtime.hooks import Function, Switch, after, before, wraps
from vllm_ascend_patches.runtime.state import State

_COMMUNICATOR = "vllm_ascend.distributed.communicator:NPUCommunicator"
_WITH_NO_EXCHANGE = "<0.10"  # later, eager mode is right

_UNDER_DP, _WITH_GRAPHS = Switch(), Switch()
_RUNNER = State[Any](__name__, "runner")  # on its model
# On the step's forward context:
_GATHERS = State[bool](__name__, "gathers")
_OWN_TOKENS = State[int](__name__, "own_tokens")


@after("moe_layer.__init__", releases=_WITH_NO_EXCHANGE)
def notice_data_parallelism(layer: Any) -> None:
    if layer.dp_size > 1:
        _UNDER_DP.turn_on()
        dp_counts.SHARING.turn_on()


@before("moe_layer.forward_impl", releases=_WITH_NO_EXCHANGE, when=_UNDER_DP)
def note_who_exchanges(layer: Any) -> None:
    """The method of a quantized layer may send tokens to their experts by itself."""
    is_float = type(layer.quant_method).__name__ == "UnquantizedFusedMoEMethod"
    _GATHERS.set(get_forward_context(), is_float or LAYER_COMMUNICATES.get(layer))


@wraps(f"{_COMMUNICATOR}.dispatch")
def dispatch(
    original: Function, communicator: Any, hidden_states: torch.Tensor, router_logits: torch.Tensor
) -> Any:
    """Every rank's tokens, each rank's padded to the longest, in one collective."""
    if not _GATHERS.get(get_forward_context()):
        return original(communicator, hidden_states, router_logits)
    tokens, width = hidden_states.shape
    _OWN_TOKENS.set(get_forward_context(), tokens)
    # A view, not a cast: some models route in float32.
    rows = torch.cat([hidden_states, router_logits.view(hidden_states.dtype)], dim=1)
    if tokens < _most_tokens():  # never in a graph, where all ranks are padded alike
        rows = torch.nn.functional.pad(rows, (0, 0, 0, _most_tokens() - tokens))
    rows = get_dp_group().all_gather(rows, 0)
    return rows[:, :width].contiguous(), rows[:, width:].contiguous().view(router_logits.dtype)


@wraps(f"{_COMMUNICATOR}.combine")
def combine(original: Function, communicator: Any, hidden_states: torch.Tensor) -> Any:
    """This rank's tokens, summed over the experts of all DP ranks."""
    if not _GATHERS.get(get_forward_context()):
        return original(communicator, hidden_states)
    summed = get_dp_group().device_communicator.reduce_scatter(hidden_states, 0)
    return summed[: _OWN_TOKENS.get(get_forward_context())]


@after("runner.load_model")
def notice_graphs(runner: Any) -> None:
    from vllm.model_executor.layers.fused_moe import FusedMoE  # not at the top: an import cycle

    layers = [layer for layer in runner.model.modules() if isinstance(layer, FusedMoE)]
    if layers and runner.use_aclgraph and runner.dp_size > 1:
        _RUNNER.set(runner.model, runner)
        _WITH_GRAPHS.turn_on(runner.model)
        for layer in layers:
            # Routing drops the tokens past this number, and it now gets those of all ranks.
            layer.quant_method.max_num_batched_tokens = runner.max_num_tokens * runner.dp_size


# Not a forward hook, which a model that is compiled as a whole would skip.
@wraps("model:__call__", when=_WITH_GRAPHS)
def pad_ranks_alike(original: Function, model: Any, *args: Any, **inputs: Any) -> Any:
    if runner := _RUNNER.get(model):
        inputs = _lengthened(inputs, runner, dp_counts.padded(runner, _most_tokens()))
        _GATHERS.set(get_forward_context(), True)
    return original(model, *args, **inputs)


def _most_tokens() -> int:
    return int(get_forward_context().dp_metadata.max_tokens_across_dp_cpu)  # a host tensor


def _lengthened(inputs: dict[str, Any], runner: Any, tokens: int) -> dict[str, Any]:
    """The graphs read the runner's buffers. Each input is the start of one, so take more of it."""
    positions = runner.mrope_positions if runner.uses_mrope else runner.positions
    longer = {**inputs, "positions": positions[..., :tokens]}
    for name in ("input_ids", "inputs_embeds"):
        if inputs[name] is not None:
            longer[name] = getattr(runner, name)[:tokens]
    received = inputs["intermediate_tensors"]
    if received is not None and len(received["hidden_states"]) < tokens:
        buffers = longer["intermediate_tensors"] = runner.intermediate_tensors[:tokens]
        for name, tensor in received.items():
            if tensor is not None and tensor.data_ptr() != buffers[name].data_ptr():
                buffers[name][: len(tensor)].copy_(tensor)
    return longer
