"""The exchange, and the padding that lets it be replayed from a graph, for both releases."""

from typing import Any

import torch
from vllm.distributed import get_dp_group
from vllm.forward_context import get_forward_context

from vllm_ascend_patches.runtime.overrides import Function, wraps

_COMMUNICATOR = "vllm_ascend.distributed.communicator:NPUCommunicator"


def _most_tokens() -> int:
    return int(get_forward_context().dp_metadata.max_tokens_across_dp_cpu)  # a host tensor


def padded(runner: Any, tokens: int) -> int:
    fits_a_graph = runner.use_aclgraph and tokens <= runner.aclgraph_batch_sizes[-1]
    return runner.vllm_config.pad_for_cudagraph(tokens) if fits_a_graph else tokens


def _is_our_exchange() -> bool:
    return getattr(get_forward_context(), "gathers_tokens", False)


@wraps(f"{_COMMUNICATOR}.dispatch")
def dispatch(
    original: Function, self: Any, hidden_states: torch.Tensor, router_logits: torch.Tensor
) -> Any:
    """Every rank's tokens, each rank's padded to the longest, in one collective."""
    if not _is_our_exchange():
        return original(self, hidden_states, router_logits)
    tokens, width = hidden_states.shape
    get_forward_context().own_tokens = tokens
    # A view, not a cast: some models route in float32.
    rows = torch.cat([hidden_states, router_logits.view(hidden_states.dtype)], dim=1)
    if tokens < _most_tokens():  # never in a graph, where all ranks are padded alike
        rows = torch.nn.functional.pad(rows, (0, 0, 0, _most_tokens() - tokens))
    rows = get_dp_group().all_gather(rows, 0)
    return rows[:, :width].contiguous(), rows[:, width:].contiguous().view(router_logits.dtype)


@wraps(f"{_COMMUNICATOR}.combine")
def combine(original: Function, self: Any, hidden_states: torch.Tensor) -> Any:
    """This rank's tokens, summed over the experts of all DP ranks."""
    if not _is_our_exchange():
        return original(self, hidden_states)
    summed = get_dp_group().device_communicator.reduce_scatter(hidden_states, 0)
    return summed[: get_forward_context().own_tokens]


@wraps("vllm_ascend.worker.model_runner_v1:NPUModelRunner.load_model")
def pad_ranks_alike(original: Function, runner: Any) -> None:
    """A replay repeats the collectives of its capture, so all ranks must replay one size."""
    from vllm.model_executor.layers.fused_moe import FusedMoE  # not at the top: an import cycle

    original(runner)
    layers = [layer for layer in runner.model.modules() if isinstance(layer, FusedMoE)]
    if not (layers and runner.use_aclgraph and runner.dp_size > 1):
        return
    # Not a forward hook, which a model that is compiled as a whole would skip.
    call = type(runner.model).__call__
    type(runner.model).__call__ = lambda model, **inputs: call(model, **_lengthen(runner, inputs))
    for layer in layers:
        # Routing drops the tokens past this number, and it now gets those of all ranks.
        layer.quant_method.max_num_batched_tokens = runner.max_num_tokens * runner.dp_size


def _lengthen(runner: Any, inputs: dict[str, Any]) -> dict[str, Any]:
    """Each input is the start of a buffer of the runner's, which the graphs read: take more."""
    tokens = padded(runner, _most_tokens())
    positions = runner.mrope_positions if runner.uses_mrope else runner.positions
    longer = {**inputs, "positions": positions[..., :tokens]}
    for name in ("input_ids", "inputs_embeds"):
        if inputs[name] is not None:
            longer[name] = getattr(runner, name)[:tokens]
    received = inputs["intermediate_tensors"]
    if received is not None and len(received["hidden_states"]) < tokens:
        longer["intermediate_tensors"] = runner.intermediate_tensors[:tokens]
    get_forward_context().gathers_tokens = True
    return longer
