"""The device shim: the only code in a server that calls torch_npu. See docs/device-shim.md.

Nothing here reads a tensor on the host, so all of it can be captured in a graph.
"""

from .exchange import combine, dispatch, route
from .gating import Rule, choose_experts
from .mlp import expert_mlp, quantize
from .types import Counts, Ends, Groups, Int8Experts, LogicalIds, PhysicalIds, Places, Rows

__all__ = [
    "Counts",
    "Ends",
    "Groups",
    "Int8Experts",
    "LogicalIds",
    "PhysicalIds",
    "Places",
    "Rows",
    "Rule",
    "choose_experts",
    "combine",
    "dispatch",
    "expert_mlp",
    "quantize",
    "route",
]
