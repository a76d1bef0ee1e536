"""torch_npu's operators in plain torch, bound by the schemas of the real wheels."""

from .contract import ContractError, NotEmulated
from .library import install

__all__ = ["ContractError", "NotEmulated", "install"]
