"""Upstream: under TorchAir, in a step with a prefill, MLA does not store the keys of the decodes.
Right: each token's keys go into the cache, and each token attends to its whole context.
Fix: run attention twice, on the decodes as the graph does, and then on the prefills.
"""

from dataclasses import replace
from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_SHARED = "vllm_ascend.attention.mla_v1:AscendMLA"
_TORCHAIRS = "vllm_ascend.torchair.torchair_mla:AscendMLATorchair"
_IN_THE_GRAPH = ("DecodeOnly", "SpecDecoding")

_UNDER_TORCHAIR = Switch()


@after(f"{_SHARED}Impl.__init__", releases="<0.10.1")
@after(f"{_TORCHAIRS}Impl.__init__", releases=">=0.10.1")
def notice_torchair(attention: Any) -> None:
    if attention.torchair_graph_enabled:
        _UNDER_TORCHAIR.turn_on()


@wraps(f"{_SHARED}Impl.forward", releases="<0.10.1", when=_UNDER_TORCHAIR)
def attend_twice(original: Function, *args: Any, **kwargs: Any) -> Any:
    *_, step = args
    # The state comes first: a graph that reads the count is compiled again for each count.
    if step is None or step.attn_state.name in _IN_THE_GRAPH or not step.num_decodes:
        return original(*args, **kwargs)
    attention, layer, queries, states, _, cache, _ = args
    output, split, end = kwargs["output"], step.num_decode_tokens, step.num_actual_tokens

    def attend(rows: slice, **changes: Any) -> None:
        part = replace(step, slot_mapping=step.slot_mapping[rows], **changes)
        inputs = queries[rows], states[rows], None, cache, part
        output[rows] = original(attention, layer, *inputs, output=output[rows])

    decoding = type(step.attn_state).DecodeOnly
    attend(slice(0, split), attn_state=decoding, num_prefills=0, num_actual_tokens=split)
    if step.num_prefills:
        attend(slice(split, end), num_decodes=0, num_decode_tokens=0, num_actual_tokens=end - split)
    return output


@wraps(f"{_TORCHAIRS}Impl.forward", releases=">=0.10.1", when=_UNDER_TORCHAIR)
def attend_twice_unless_chunked(original: Function, *args: Any, **kwargs: Any) -> Any:
    *_, step = args
    if step is not None and step.attn_state.name == "ChunkedPrefill":
        return original(*args, **kwargs)
    return attend_twice(original, *args, **kwargs)


@wraps(f"{_SHARED}MetadataBuilder.build", releases="<0.10.1", when=_UNDER_TORCHAIR)
def check_drafts_as_prefills(original: Function, builder: Any, *args: Any, **kwargs: Any) -> Any:
    """Beside a prefill the builder counts on one token a decode. Later releases do as we do."""
    has_drafts = builder._num_decode_tokens > builder._num_decodes
    if has_drafts and builder.runner.attn_state.name not in _IN_THE_GRAPH:
        builder._num_prefills += builder._num_decodes
        builder._num_prefill_tokens += builder._num_decode_tokens
        builder._num_decodes = builder._num_decode_tokens = 0
    return original(builder, *args, **kwargs)


@wraps(f"{_SHARED}Impl._forward_prefill", releases="<0.10", when=_UNDER_TORCHAIR)
def join_the_caches(original: Function, *args: Any) -> Any:
    """Only the blocks of these prompts are copied."""
    *others, (latents, rotated), step = args
    if step.attn_state.name == "PrefillNoCache":
        return original(*args)
    table = step.prefill.block_table[:, : -(-step.prefill.max_seq_lens // latents.shape[1])]
    blocks = torch.nn.functional.pad(table.flatten(), (0, 1))  # upstream squeezes a lone block away
    joined = torch.cat([latents[blocks], rotated[blocks]], dim=-1)
    in_order = torch.arange(table.numel(), dtype=table.dtype, device=table.device).view_as(table)
    return original(
        *others, joined, replace(step, prefill=replace(step.prefill, block_table=in_order))
    )
