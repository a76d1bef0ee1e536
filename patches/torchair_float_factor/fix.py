"""Upstream: under TorchAir, MLA slices its rotary tables by the length times YaRN's factor.
Right: a slice ends at a whole number. The tables are no longer than that product.
Fix: once the tables are built, round the factor up.
"""

import math
from typing import Any

from vllm_ascend_patches.runtime.hooks import after


@after("vllm_ascend.attention.mla_v1:AscendMLAImpl.__init__")
def round_the_factor_up(attention: Any) -> None:
    rotary = attention.rotary_emb
    if attention.torchair_graph_enabled and hasattr(rotary, "scaling_factor"):
        rotary.scaling_factor = math.ceil(rotary.scaling_factor)
