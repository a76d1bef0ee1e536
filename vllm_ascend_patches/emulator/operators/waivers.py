"""Every call that the emulator accepts although a device, or its manual, may not."""

from __future__ import annotations

import enum


class Waiver(enum.Enum):
    # Limits that only a real model meets.
    FLOAT32 = "MC2, quantization, rotary, cache and attention take float16 and bfloat16 only"
    GATING_SHAPE = "before CANN 8.3, grouped gating takes 256 experts, 4 of 8 groups and a bias"
    MC2_RANKS = "MC2 takes 16, 32, 64, 128 or 256 ranks on A2, and 8 or more in v1 on A3"
    MC2_HIDDEN_SIZE = "MC2 on A3 takes a hidden size of 7168 in v1, and 1024 or more in v2"
    FUSED_DECODE_WIDTHS = "dispatch_gmm_combine_decode takes a first matrix of 512 x 1024 or more"
    ONE_GROUP = "a grouped matmul takes no list of counts for a single expert"
    SWIGLU_WIDTH = "npu_dequant_swiglu_quant takes groups only for a multiple of 64 outputs"
    FINALIZE_WIDTH = "npu_grouped_matmul_finalize_routing takes 256 or more outputs"
    MLA_HEADS = "fused attention takes 32, 64 or 128 query heads for MLA"
    ROTARY_WIDTH = "npu_apply_rotary_pos_emb takes heads of width 128"
    MLA_WIDTHS = "MLA takes a latent width of 512, a rope width of 64 and heads of width 128"

    # Calls that vllm-ascend makes in ordinary serving, where the manual is silent or stricter.
    PERMUTE_TYPES = "permute and unpermute are documented for bfloat16 and int64, with 2-D ids"
    UNPERMUTE_ABSENT_ROW = "unpermute is silent on weight 0 for an undefined row -1 or 1; it adds 0"
    MC2_REPEATED_EXPERTS = "a token's ids must differ; before 0.12.0, start-up draws them freely"
    SPARE_ROWS = "a grouped matmul's groups should cover every row; the rest are undefined"
    INACTIVE_SLOTS = "a row-to-slot map is undefined past the active rows; it holds valid slots"
    EMPTY_SHARE = "re-routing is documented for positive counts, but an expert may get no rows"
    PADDED_QUERIES = "attention's lengths should cover every query; the rest are undefined"
    PADDING_SEQUENCE = "a causal sequence should have a key for each query; a last one may have one"
    SPARE_SLOTS = "a cache write should have one slot a row; further slots are not read"
    TND_SHAPES = "fused attention documents TND for a few head widths, and pages only for MLA"
    BAND_MASK = "attention in a band is documented for the causal mask; a band in it is not read"
    RING_SHORT_CONTEXT = "ring MLA is documented for chunks no shorter than their queries"
    RING_MASK_BATCH = "ring MLA is documented for one mask, not for a copy for each sequence"


_used: set[Waiver] = set()


def waive(waiver: Waiver, needed: bool) -> None:
    if needed:
        _used.add(waiver)


def take_used() -> set[Waiver]:
    """The waivers that this process has needed since the last call."""
    used = set(_used)
    _used.clear()
    return used
