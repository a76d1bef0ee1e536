"""One pass of the MTP layer, as a busy and an idle DP rank both make it."""

from __future__ import annotations

from typing import Any, NamedTuple

import torch
from torch import Tensor


class Pass(NamedTuple):
    """What all DP ranks must have alike, busy or idle."""

    tokens: int
    tokens_by_rank: Tensor | None
    with_prefill: bool
    mode: Any
    graph: Any

    @property
    def is_full_graph(self) -> bool:
        return bool(self.mode.name == "FULL")


def first(drafter: Any, count: int, scheduled: Any) -> Pass:
    runner = drafter.runner
    largest = runner.cudagraph_batch_sizes[-1] if runner.use_aclgraph else 0
    fitting = [size for size in (scheduled.total_num_scheduled_tokens, count) if size <= largest]
    tokens = drafter.vllm_config.pad_for_cudagraph(fitting[0]) if fitting else count
    agreed = runner._sync_metadata_across_dp(tokens, runner.with_prefill)
    is_uniform = set(scheduled.num_scheduled_tokens.values()) == {drafter.decode_threshold}
    mode, graph = runner.cudagraph_dispatcher.dispatch(
        num_tokens=agreed[0],
        uniform_decode=is_uniform and not drafter.enable_shared_expert_dp,
        has_lora=bool(runner.input_batch.lora_id_to_lora_request),
    )
    return in_mode(drafter, agreed, mode, graph)


def in_mode(drafter: Any, agreed: tuple[Any, ...], mode: Any, graph: Any) -> Pass:
    """A replay waits for the device, so upstream drafts eagerly under async scheduling."""
    is_eager = drafter.use_async_scheduling or not getattr(drafter, "use_cuda_graph", True)
    return Pass(agreed[0], agreed[1], agreed[2], type(mode).NONE if is_eager else mode, graph)


def later(drafter: Any, before: Pass) -> Pass:
    """It needs a row per request, so it does not repeat the size of a long prefill."""
    same = before._replace(with_prefill=False)
    tp = drafter.vllm_config.parallel_config.tensor_parallel_size
    enough = -(-drafter.runner.max_num_reqs // tp) * tp
    if before.mode.name != "NONE" or before.tokens <= enough * drafter.decode_threshold:
        return same
    by_rank = None if before.tokens_by_rank is None else before.tokens_by_rank.clamp(max=enough)
    return same._replace(tokens=enough, tokens_by_rank=by_rank, graph=None)


def draft(drafter: Any, each: Pass, batch: Any, rows: Tensor) -> tuple[Tensor, Tensor]:
    """The drafts that those rows give, and their states."""
    from vllm_ascend.utils import lmhead_tp_enable

    batch.graph_pad_size = each.tokens if each.is_full_graph else -1
    states = scored = forward(drafter, each, batch, int(batch.num_actual_tokens))[rows]
    if lmhead_tp_enable():  # the ranks that share a head give it equal batches
        spare = drafter.runner.max_num_reqs * drafter.decode_threshold - len(rows)
        scored = torch.nn.functional.pad(states, (0, 0, 0, spare))
    return drafter.model.compute_logits(scored)[: len(rows)].argmax(-1), states


def forward(drafter: Any, each: Pass, batch: Any, real_tokens: int) -> Any:
    from vllm.forward_context import get_forward_context
    from vllm_ascend.ascend_forward_context import set_ascend_forward_context
    from vllm_ascend.compilation.acl_graph import update_mla_attn_params

    runner, ops, by_layer = drafter.runner, torch.ops.vllm, None
    if batch is not None:
        metadata = (
            runner.attn_groups[0][0].get_metadata_builder().build(0, batch, runner.get_model())
        )
        by_layer = dict.fromkeys(
            getattr(drafter, "attn_layer_names", None) or drafter.attn_layer_name, metadata
        )
    with set_ascend_forward_context(
        by_layer,
        drafter.vllm_config,
        num_tokens=each.tokens,
        num_tokens_across_dp=each.tokens_by_rank,
        num_actual_tokens=real_tokens,
        aclgraph_runtime_mode=each.mode,
        batch_descriptor=each.graph,
        **_of_the_release(runner, each),
    ):
        positions, states = drafter.positions[: each.tokens], drafter.hidden_states[: each.tokens]
        if drafter.enable_shared_expert_dp:  # each TP rank takes its share of the rows
            positions = ops.maybe_pad_and_reduce(positions[:, None])[:, 0]
            states = ops.maybe_pad_and_reduce(states)
        tokens = drafter.input_ids[: each.tokens]
        states = drafter.model(input_ids=tokens, positions=positions, hidden_states=states)
        context = get_forward_context()
        if each.is_full_graph and has_full_graphs(drafter) and not context.capturing:
            stream, speculation = drafter.update_stream, drafter.speculative_config
            update_mla_attn_params(stream, context, each.tokens, speculation)
        if drafter.enable_shared_expert_dp:
            return ops.maybe_all_gather_and_maybe_unpad(states.contiguous(), True)
        return states


def _of_the_release(runner: Any, each: Pass) -> dict[str, Any]:
    if not hasattr(runner, "in_profile_run"):  # from 0.13 on, the context finds the rest itself
        return {"is_draft_model": True, "in_profile_run": not runner.kv_caches}
    return {
        "is_mtp_model": True,
        "in_profile_run": runner.in_profile_run,
        "with_prefill": each.with_prefill,
        "moe_comm_type": runner._select_moe_comm_method(each.tokens),
    }


def has_full_graphs(drafter: Any) -> bool:
    return hasattr(drafter.model, "concrete_aclgraph_entries")


def count_full_graphs(drafter: Any) -> int:
    return len(getattr(drafter.model, "concrete_aclgraph_entries", ()))
