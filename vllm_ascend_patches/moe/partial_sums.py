"""After MC2 and all-to-all every TP rank has the complete output. After all-gather, a part of it.

Call these only inside a custom op, where no trace can freeze the step's communication method.
"""

import torch
from vllm.distributed import get_tp_group

# By the name of the method's class, in lower case.
_GIVES_COMPLETE_OUTPUT = {
    "allgathercommimpl": False,
    "alltoallcommimpl": True,
    "mc2commimpl": True,
    "fusedalltoallcommimpl": True,
}


def is_complete(method: str) -> bool:
    if method not in _GIVES_COMPLETE_OUTPUT:
        raise ValueError(
            f"Unknown MoE communication method {method!r}: cannot tell whether it sums over TP "
            f"ranks. The known ones are {', '.join(_GIVES_COMPLETE_OUTPUT)}."
        )
    return _GIVES_COMPLETE_OUTPUT[method]


def as_partial_sum(complete: torch.Tensor) -> torch.Tensor:
    """The first rank keeps it and the others get zeros. Dividing by the TP size would round."""
    return complete if get_tp_group().is_first_rank else torch.zeros_like(complete)


def step_is_complete() -> bool:
    """From 0.11.0 on, where a step names its communication method."""
    from vllm.forward_context import get_forward_context

    method = get_forward_context().moe_comm_type.name
    return method not in ("ALLGATHER", "NAIVE_MULTICAST")
