"""Upstream: later drafts reuse the first pass's metadata, and after a prefill copy the first draft.
Right: each follows the accepted tokens and the drafts before it, in its own request's blocks.
Fix: write the drafter's loop anew. Each later pass is a decode step with metadata of its own.
"""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
import torch

from vllm_ascend_patches.patches.mtp_later_drafts import batches, passes
from vllm_ascend_patches.runtime.hooks import Function, Switch, before, replaces, wraps
from vllm_ascend_patches.runtime.state import Scoped

_DRAFTER = "vllm_ascend.spec_decode.mtp_proposer:MtpProposer"
_WITH_SEVERAL_DRAFTS = Switch()
_REJECTED = Scoped[torch.Tensor]()  # drafts by request, while the drafter runs


@before(f"{_DRAFTER}.load_model", releases="<0.18")
def notice_several_drafts(drafter: Any) -> None:
    # Sparse and linear attention, and context parallelism, have more metadata than is built here.
    is_known = drafter.vllm_config.model_config.hf_config.model_type in ("deepseek_v3", "glm4_moe")
    if drafter.num_speculative_tokens > 1 and is_known and drafter.pcp_size * drafter.dcp_size == 1:
        _WITH_SEVERAL_DRAFTS.turn_on()


@replaces(f"{_DRAFTER}._propose", releases="<0.18", when=_WITH_SEVERAL_DRAFTS)
def propose(drafter: Any, *, common_attn_metadata: Any, scheduler_output: Any, **step: Any) -> Any:
    count, rows = len(step["target_token_ids"]), step["last_token_indices"]
    if rows is None:
        rows = common_attn_metadata.query_start_loc[1:] - 1
    # The MTP layer reads each position's state beside the next position's token.
    drafter.input_ids[: count - 1] = step["target_token_ids"][1:]
    drafter.input_ids[rows] = step["next_token_ids"]
    drafter.positions[:count] = step["target_positions"]
    drafter.hidden_states[:count] = step["target_hidden_states"]
    first = passes.first(drafter, count, scheduler_output)
    draft, states = passes.draft(drafter, first, common_attn_metadata, rows)

    drafts, later = [draft], passes.later(drafter, first)
    # A full graph has several rows for each request. Only one of them is used.
    width = min(drafter.decode_threshold, later.tokens // len(draft)) if later.is_full_graph else 1
    contexts = batches.contexts(drafter.runner, scheduler_output)
    for made in range(1, drafter.num_speculative_tokens):
        lengths = np.minimum(contexts + made, drafter.max_model_len)
        batch = batches.decode_batch(drafter, np.maximum(lengths, width), width)
        rows = batches.place(drafter, batch, lengths, width)
        drafter.input_ids[rows], drafter.hidden_states[rows] = draft.int(), states
        draft, states = passes.draft(drafter, later, batch, rows)
        drafts.append(draft)
    return torch.stack(drafts, dim=1)


@replaces(f"{_DRAFTER}.dummy_run", releases="<0.18", when=_WITH_SEVERAL_DRAFTS)
@torch.inference_mode()
def run_idle(drafter: Any, *, num_tokens: int, dummy_compute_logits: Function, **step: Any) -> None:
    agreed = drafter.runner._sync_metadata_across_dp(num_tokens, step["with_prefill"])
    each = passes.in_mode(drafter, agreed, step["aclgraph_runtime_mode"], step["batch_descriptor"])
    batch, width = None, drafter.decode_threshold
    if each.is_full_graph and passes.has_full_graphs(drafter):
        batch = batches.decode_batch(drafter, np.full(each.tokens // width, width), width)
    graphs = passes.count_full_graphs(drafter)
    for _ in range(drafter.num_speculative_tokens):
        dummy_compute_logits(passes.forward(drafter, each, batch, real_tokens=0))
        if passes.count_full_graphs(drafter) > graphs:  # it was captured, and serves all passes
            return
        each = passes.later(drafter, each)


# From 0.18 on, it is enough to take the rejected tokens out, and to renew MLA's angles.
@before("drafter.load_model", releases=">=0.18")
def notice_several_of_mtp(drafter: Any) -> None:
    model = drafter.vllm_config.model_config.hf_config.model_type
    is_known = model in ("deepseek_v3", "glm4_moe", "glm4_moe_lite", "hy_v3")
    has_several = drafter.method == "mtp" and drafter.num_speculative_tokens > 1
    if has_several and is_known and drafter.pcp_size * drafter.dcp_size == 1:
        _WITH_SEVERAL_DRAFTS.turn_on()


@wraps("drafter._propose", releases=">=0.18", when=_WITH_SEVERAL_DRAFTS)
def note_the_rejected(original: Function, drafter: Any, **step: Any) -> Any:
    with _REJECTED.holding(step["num_rejected_tokens_gpu"]):
        return original(drafter, **step)


@wraps("drafter.attn_update_stack_num_spec_norm", releases=">=0.18", when=_WITH_SEVERAL_DRAFTS)
def leave_the_rejected_out(
    original: Function, drafter: Any, made: int, step: Any, batch: Any, *rest: Any, **named: Any
) -> Any:
    """Attention takes its lengths from the host, which therefore waits for the sampler here."""
    if made == 1 and (rejected := _REJECTED.value) is not None:
        batch, on_host = copy.copy(batch), rejected.cpu()
        counts = {"seq_lens": rejected, "seq_lens_cpu": on_host, "_seq_lens_cpu": on_host}
        for name, count in counts.items():
            if (lengths := getattr(batch, name)) is not None:
                setattr(
                    batch, name, torch.cat([lengths[: len(count)] - count, lengths[len(count) :]])
                )
    return original(drafter, made, step, batch, *rest, **named)


@wraps("drafter.maybe_pad_and_reduce", releases=">=0.18", when=_WITH_SEVERAL_DRAFTS)
def renew_the_angles(original: Function, drafter: Any, states: Any, positions: Any) -> Any:
    """This comes before each pass. MLA's passes share one buffer, which holds the last one's."""
    from vllm_ascend.ops.rotary_embedding import get_cos_and_sin_mla

    if drafter.vllm_config.model_config.use_mla:
        get_cos_and_sin_mla(positions.long(), use_cache=True)
    return original(drafter, states, positions)
