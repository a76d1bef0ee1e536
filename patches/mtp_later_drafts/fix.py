"""Upstream: later drafts reuse the first pass's metadata, and after a prefill copy the first draft.
Right: each follows the accepted tokens and the drafts before it, in its own request's blocks.
Fix: write the drafter's loop anew. Each later pass is a decode step with metadata of its own.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, replaces

_DRAFTER = "vllm_ascend.spec_decode.mtp_proposer:MtpProposer"
_NO_SLOT, _SPARE_BLOCK = -1, 0  # vLLM gives that block to no request
_WITH_SEVERAL_DRAFTS = Switch()


class _Pass(NamedTuple):
    """What all DP ranks must have alike, busy or idle."""

    tokens: int
    tokens_by_rank: Tensor | None
    with_prefill: bool
    mode: Any
    graph: Any

    @property
    def is_full_graph(self) -> bool:
        return bool(self.mode.name == "FULL")


@before(f"{_DRAFTER}.load_model")
def notice_several_drafts(drafter: Any) -> None:
    # Sparse and linear attention, and context parallelism, have more metadata than is built here.
    is_known = drafter.vllm_config.model_config.hf_config.model_type in ("deepseek_v3", "glm4_moe")
    if drafter.num_speculative_tokens > 1 and is_known and drafter.pcp_size * drafter.dcp_size == 1:
        _WITH_SEVERAL_DRAFTS.turn_on()


@replaces(f"{_DRAFTER}._propose", when=_WITH_SEVERAL_DRAFTS)
def propose(drafter: Any, *, common_attn_metadata: Any, scheduler_output: Any, **step: Any) -> Any:
    count, rows = len(step["target_token_ids"]), step["last_token_indices"]
    if rows is None:
        rows = common_attn_metadata.query_start_loc[1:] - 1
    # The MTP layer reads each position's state beside the next position's token.
    drafter.input_ids[: count - 1] = step["target_token_ids"][1:]
    drafter.input_ids[rows] = step["next_token_ids"]
    drafter.positions[:count] = step["target_positions"]
    drafter.hidden_states[:count] = step["target_hidden_states"]
    first = _first_pass(drafter, count, scheduler_output)
    draft, states = _draft(drafter, first, common_attn_metadata, rows)

    drafts, later = [draft], _later_pass(drafter, first)
    # A full graph has several rows for each request. Only one of them is used.
    width = min(drafter.decode_threshold, later.tokens // len(draft)) if later.is_full_graph else 1
    contexts = _contexts(drafter.runner, scheduler_output)
    for made in range(1, drafter.num_speculative_tokens):
        lengths = np.minimum(contexts + made, drafter.max_model_len)
        batch = _decode_batch(drafter, np.maximum(lengths, width), width)
        rows = _place(drafter, batch, lengths, width)
        drafter.input_ids[rows], drafter.hidden_states[rows] = draft.int(), states
        draft, states = _draft(drafter, later, batch, rows)
        drafts.append(draft)
    return torch.stack(drafts, dim=1)


@replaces(f"{_DRAFTER}.dummy_run", when=_WITH_SEVERAL_DRAFTS)
@torch.inference_mode()
def run_idle(drafter: Any, *, num_tokens: int, dummy_compute_logits: Function, **step: Any) -> None:
    agreed = drafter.runner._sync_metadata_across_dp(num_tokens, step["with_prefill"])
    each = _in_mode(drafter, agreed, step["aclgraph_runtime_mode"], step["batch_descriptor"])
    batch, width = None, drafter.decode_threshold
    if each.is_full_graph and _has_full_graphs(drafter):
        batch = _decode_batch(drafter, np.full(each.tokens // width, width), width)
    graphs = _count_full_graphs(drafter)
    for _ in range(drafter.num_speculative_tokens):
        dummy_compute_logits(_forward(drafter, each, batch, real_tokens=0))
        if _count_full_graphs(drafter) > graphs:  # it was captured, and serves all passes
            return
        each = _later_pass(drafter, each)


def _first_pass(drafter: Any, count: int, scheduled: Any) -> _Pass:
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
    return _in_mode(drafter, agreed, mode, graph)


def _in_mode(drafter: Any, agreed: tuple[int, Any, bool], mode: Any, graph: Any) -> _Pass:
    """A replay waits for the device, so upstream drafts eagerly under async scheduling."""
    return _Pass(*agreed, type(mode).NONE if drafter.use_async_scheduling else mode, graph)


def _later_pass(drafter: Any, first: _Pass) -> _Pass:
    """It needs a row per request, so it does not repeat the size of a long prefill."""
    later = first._replace(with_prefill=False)
    tp = drafter.vllm_config.parallel_config.tensor_parallel_size
    enough = -(-drafter.runner.max_num_reqs // tp) * tp
    if first.mode.name != "NONE" or first.tokens <= enough * drafter.decode_threshold:
        return later
    by_rank = None if first.tokens_by_rank is None else first.tokens_by_rank.clamp(max=enough)
    return later._replace(tokens=enough, tokens_by_rank=by_rank, graph=None)


def _contexts(runner: Any, scheduled: Any) -> Any:
    """How many positions of each request the first pass has cached, less the rejected ones."""
    batch = runner.input_batch
    lengths = runner.seq_lens.np[: batch.num_reqs]
    if not runner.use_async_scheduling:
        return np.minimum(lengths, batch.num_tokens_no_spec[: batch.num_reqs] - 1)
    # Upstream copies these counts on a stream of their own, so this does not wait for that pass.
    emitted = np.array(runner._get_valid_sampled_token_count())
    checked = [len(scheduled.scheduled_spec_decode_tokens.get(name, ())) for name in batch.req_ids]
    return lengths - np.array(checked) + np.maximum(emitted - 1, 0)


def _decode_batch(drafter: Any, lengths: Any, width: int) -> Any:
    """`width` rows for each request, of which none is cached yet."""
    from vllm_ascend.attention.attention_v1 import AscendAttentionState
    from vllm_ascend.attention.utils import AscendCommonAttentionMetadata

    runner, requests = drafter.runner, len(lengths)
    table, on_host = runner.input_batch.block_table[0], torch.tensor(lengths, dtype=torch.int32)
    return AscendCommonAttentionMetadata(
        query_start_loc=drafter.arange[: requests + 1] * width,
        query_start_loc_cpu=drafter.arange_cpu[: requests + 1] * width,
        seq_lens=_send(on_host, drafter.device),
        seq_lens_cpu=on_host,
        num_computed_tokens_cpu=on_host - width,
        num_reqs=requests,
        num_actual_tokens=requests * width,
        max_query_len=width,
        decode_token_per_req=runner.decode_token_per_req,
        block_table_tensor=table.get_device_tensor()[:requests],
        slot_mapping=table.slot_mapping.gpu.fill_(_NO_SLOT),  # a graph reads this very buffer
        actual_seq_lengths_q=runner.actual_seq_lengths_q,
        positions=drafter.positions,
        attn_mask=runner.attn_mask,
        spec_attn_mask=runner.spec_attn_mask,
        attn_state=AscendAttentionState.SpecDecoding,
    )


def _place(drafter: Any, batch: Any, lengths: Any, width: int) -> Tensor:
    """Gives each request's new token its position and its slot, and returns its row."""
    table, requests = drafter.runner.input_batch.block_table[0], np.arange(len(lengths))
    columns, offsets = np.divmod(lengths - 1, table.block_size)
    blocks = table.get_numpy_array()[requests, columns]
    # The scheduler reserves no room for drafts in a request's first step.
    for request in np.flatnonzero(columns >= table.num_blocks_per_row[requests]).tolist():
        blocks[request] = batch.block_table_tensor[request, int(columns[request])] = _SPARE_BLOCK
    # The causal mask lets this row see just `lengths` positions.
    used = requests * width + np.minimum(lengths, width) - 1
    facts = torch.from_numpy(np.stack([used, lengths - 1, blocks * table.block_size + offsets]))
    rows, positions, slots = _send(facts, drafter.device)
    drafter.positions[rows], batch.slot_mapping[rows] = positions, slots.int()
    return rows


def _send(values: Tensor, device: Any) -> Tensor:
    return values.pin_memory().to(device, non_blocking=True)


def _draft(drafter: Any, each: _Pass, batch: Any, rows: Tensor) -> tuple[Tensor, Tensor]:
    """The drafts that those rows give, and their states."""
    from vllm_ascend.utils import lmhead_tp_enable

    batch.graph_pad_size = each.tokens if each.is_full_graph else -1
    states = scored = _forward(drafter, each, batch, int(batch.num_actual_tokens))[rows]
    if lmhead_tp_enable():  # the ranks that share a head give it equal batches
        spare = drafter.runner.max_num_reqs * drafter.decode_threshold - len(rows)
        scored = torch.nn.functional.pad(states, (0, 0, 0, spare))
    return drafter.model.compute_logits(scored)[: len(rows)].argmax(-1), states


def _forward(drafter: Any, each: _Pass, batch: Any, real_tokens: int) -> Any:
    from vllm.forward_context import get_forward_context
    from vllm_ascend.ascend_forward_context import set_ascend_forward_context
    from vllm_ascend.compilation.acl_graph import update_mla_attn_params

    runner, ops, by_layer = drafter.runner, torch.ops.vllm, None
    if batch is not None:
        metadata = runner.attn_groups[0][0].get_metadata_builder().build(0, batch, runner.get_model())
        by_layer = dict.fromkeys(drafter.attn_layer_name, metadata)
    with set_ascend_forward_context(
        by_layer,
        drafter.vllm_config,
        num_tokens=each.tokens,
        num_tokens_across_dp=each.tokens_by_rank,
        num_actual_tokens=real_tokens,
        with_prefill=each.with_prefill,
        in_profile_run=runner.in_profile_run,
        moe_comm_type=runner._select_moe_comm_method(each.tokens),
        aclgraph_runtime_mode=each.mode,
        batch_descriptor=each.graph,
        is_mtp_model=True,
    ):
        positions, states = drafter.positions[: each.tokens], drafter.hidden_states[: each.tokens]
        if drafter.enable_shared_expert_dp:  # each TP rank takes its share of the rows
            positions = ops.maybe_pad_and_reduce(positions[:, None])[:, 0]
            states = ops.maybe_pad_and_reduce(states)
        tokens = drafter.input_ids[: each.tokens]
        states = drafter.model(input_ids=tokens, positions=positions, hidden_states=states)
        context = get_forward_context()
        if each.is_full_graph and _has_full_graphs(drafter) and not context.capturing:
            stream, speculation = drafter.update_stream, drafter.speculative_config
            update_mla_attn_params(stream, context, each.tokens, speculation)
        if drafter.enable_shared_expert_dp:
            return ops.maybe_all_gather_and_maybe_unpad(states.contiguous(), True)
        return states


def _has_full_graphs(drafter: Any) -> bool:
    return hasattr(drafter.model, "concrete_aclgraph_entries")


def _count_full_graphs(drafter: Any) -> int:
    return len(getattr(drafter.model, "concrete_aclgraph_entries", ()))
