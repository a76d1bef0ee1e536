"""Upstream: with full graphs, MTP trips over padded requests, an idle rank, and GLM's attention.
Right: the drafter sees the real requests, and each replay gets metadata of the graph's size.
Fix: trim its batch, pad what attention reads, and give an idle rank's replay metadata too.
"""

from __future__ import annotations

import dataclasses
import functools
from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, before, wraps

_DRAFTER = "vllm_ascend.spec_decode.mtp_proposer:MtpProposer"
_MLA_BUILDER = "vllm_ascend.attention.mla_v1:AscendMLAMetadataBuilder"
_BUILDER = "vllm_ascend.attention.attention_v1:AscendAttentionMetadataBuilder"
_WITH_FULL_GRAPHS = Switch()


@after(f"{_DRAFTER}.load_model", releases="<0.13")
def notice_full_graphs(drafter: Any) -> None:
    config = drafter.vllm_config
    model = config.model_config.hf_config.model_type
    has_full_graphs = config.compilation_config.cudagraph_mode.has_full_cudagraphs()
    if has_full_graphs and model in ("deepseek_v3", "glm4_moe"):
        _WITH_FULL_GRAPHS.turn_on()
        if model == "glm4_moe":
            # Only MLA keeps the drafter's captured calls apart from the model's, and updates them.
            drafter.model = drafter.model.unwrap()


@after("runner.initialize_aclgraph_capture", releases="<0.13", when=_WITH_FULL_GRAPHS)
def share_the_sizes(runner: Any) -> None:
    """They have just been rounded to whole requests."""
    runner.drafter.cudagraph_batch_sizes = runner.cudagraph_batch_sizes


@wraps(f"{_BUILDER}.build_for_graph_capture", releases="<0.13", when=_WITH_FULL_GRAPHS)
def capture_drafts_too(original: Function, builder: Any, batch: Any, state: Any, model: Any) -> Any:
    """The captured operator takes several tokens per request as it is."""
    if state.name != "SpecDecoding":
        return original(builder, batch, state, model)
    return builder.build(0, dataclasses.replace(batch, attn_state=state), model)


@before(f"{_DRAFTER}.generate_token_ids", releases="<0.13", when=_WITH_FULL_GRAPHS)
def drop_padded_requests(drafter: Any) -> None:
    runner = drafter.runner
    batch, real = runner.spec_decode_common_attn_metadata, runner.input_batch.num_reqs
    runner.spec_decode_common_attn_metadata = dataclasses.replace(
        batch,
        num_reqs=real,
        query_start_loc=batch.query_start_loc[: real + 1],
        query_start_loc_cpu=batch.query_start_loc_cpu[: real + 1],
        seq_lens=batch.seq_lens[:real],
        seq_lens_cpu=batch.seq_lens_cpu[:real],
        block_table_tensor=batch.block_table_tensor[:real],
    )


@wraps(f"{_MLA_BUILDER}.build", releases="<0.13", when=_WITH_FULL_GRAPHS)
def pad_for_the_graph(
    original: Function, builder: Any, common_prefix_len: int, common_attn_metadata: Any, model: Any
) -> Any:
    """Upstream pads the positions too, and then their angles do not fit their buffer."""
    batch, size = common_attn_metadata, common_attn_metadata.graph_pad_size
    build = functools.partial(original, builder, common_prefix_len, model=model)
    if size <= batch.num_actual_tokens or builder.speculative_config.disable_padded_drafter_batch:
        return build(common_attn_metadata=batch)
    metadata = build(common_attn_metadata=dataclasses.replace(batch, graph_pad_size=-1))
    decode, width = metadata.decode, batch.decode_token_per_req
    spare = size // width - batch.num_reqs
    decode.actual_seq_lengths_q = list(range(width, size + 1, width))
    decode.seq_lens_list = decode.seq_lens_list + [0] * spare
    decode.block_table = torch.nn.functional.pad(decode.block_table, (0, 0, 0, spare))
    return metadata


@wraps(f"{_DRAFTER}.dummy_run", releases="<0.13", when=_WITH_FULL_GRAPHS)
def replay_as_a_busy_rank(original: Function, drafter: Any, **step: Any) -> None:
    mode = step["aclgraph_runtime_mode"]
    if mode.name == "FULL":
        if hasattr(drafter.model, "unwrap") and not drafter.enable_shared_expert_dp:
            step["skip_attn"] = False  # a replay waits until its attention is updated
        else:
            step["aclgraph_runtime_mode"] = type(mode).NONE
    original(drafter, **step)


@before(f"{_DRAFTER}.load_model", releases=">=0.13")
def draft_eagerly_without_mla(drafter: Any) -> None:
    """Only that is left. A replay would be updated from EAGLE's metadata, which MTP never has."""
    config = drafter.vllm_config
    has_full_graphs = config.compilation_config.cudagraph_mode.has_full_cudagraphs()
    if has_full_graphs and not config.model_config.use_mla:
        drafter.use_cuda_graph = False
