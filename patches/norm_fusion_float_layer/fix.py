"""Upstream: a norm asks the next layer's method for its scheme, which a float method lacks.
Right: before a float layer, the norm quantizes nothing.
Fix: let the float method answer that it has no scheme.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import after


@after("vllm_ascend.ops.linear:AscendUnquantizedLinearMethod.__init__")
def have_no_scheme(method: Any) -> None:
    method.quant_method = None  # upstream's own name for it
