"""Upstream: in a full batch, the request that stands for the padding has queries but no context.
Right: attention takes one context and one row of blocks for each request.
Fix: add an empty context and a row, as that request has in any other batch.
"""

from __future__ import annotations

from typing import Any

from torch.nn.functional import pad

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm_ascend.attention.attention_v1:AscendAttentionMetadataBuilder.build")
def add_the_paddings_row(original: Function, builder: Any, *args: Any, **kwargs: Any) -> Any:
    step = original(builder, *args, **kwargs)
    if (missing := len(step.actual_seq_lengths_q) - len(step.seq_lens_list)) > 0:
        step.seq_lens = step.seq_lens_cpu = pad(step.seq_lens, (0, missing))
        step.seq_lens_list += [0] * missing
        step.block_tables = pad(step.block_tables, (0, 0, 0, missing))
    start, end = [0, *step.actual_seq_lengths_q][-2:]
    if step.seq_lens_list[-1] < end - start:  # an idle DP rank gives it a decode's context
        step.seq_lens_list[-1] = 0
    return step
