"""The device shim: the only code in a server that calls torch_npu. See docs/device-shim.md.

Nothing here reads a tensor on the host, so all of it can be captured in a graph.
"""

from .exchange import combine, dispatch, route
from .mlp import expert_mlp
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
    "combine",
    "dispatch",
    "expert_mlp",
    "route",
]
