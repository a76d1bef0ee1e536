"""TorchAir's own mode. It lowers a graph to ATen as torchair does, and runs that in place of GE.

torchair converts each operator of that graph. Which ones it can convert is read from its wheel.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch._ops import OperatorBase
from torch.distributed import _functional_collectives
from torch.fx import GraphModule

from vllm_ascend_patches.emulator import meter
from vllm_ascend_patches.emulator.operators.library import shipped_release

# torchair decomposes it into an operator of its own, which has a converter.
_DECOMPOSED = "_c10d_functional.all_to_all_single"


class NoConverterError(RuntimeError):
    """The graph has an operator that this torch_npu cannot convert, so it would not compile."""


def lower(
    graph: GraphModule,
    inputs: Sequence[Any],
    on_converted: Callable[[GraphModule], None] = lambda graph: None,
) -> Any:
    """A back end for torch.compile."""
    from torch._functorch._aot_autograd.utils import make_boxed_func
    from torch._functorch.aot_autograd import aot_module_simplified

    def convert(aten: GraphModule, inputs: Sequence[Any]) -> Any:
        if lacking := sorted(_operators_of(aten) - _convertible()):
            version = shipped_release()["torch_npu"]
            raise NoConverterError(
                f"torch_npu {version} has no GE converter for {', '.join(lacking)}"
            )
        meter.emit(meter.Event("compile", "torchair"))
        on_converted(aten)
        return make_boxed_func(aten.forward)

    compiler: Any = convert
    return aot_module_simplified(graph, inputs, compiler, keep_inference_input_mutations=True)


def _operators_of(graph: GraphModule) -> set[str]:
    targets = {node.target for node in graph.graph.nodes if node.op == "call_function"}
    operators = (each for each in targets if isinstance(each, OperatorBase))
    return {str(each).removesuffix(".default") for each in operators}


@functools.cache
def _convertible() -> set[str]:
    by_namespace = shipped_release()["converters"].items()
    names = {f"{space}.{name}" for space, names in by_namespace for name in names}
    return names | {_DECOMPOSED}


def patch_for_hcom() -> None:
    """dynamo can trace the other collectives by itself."""
    vars(dist)["all_to_all"] = _all_to_all


def _all_to_all(outputs: Any, inputs: Any, group: Any = None, async_op: bool = False) -> Any:
    if not torch.compiler.is_compiling():
        return dist.distributed_c10d.all_to_all(outputs, inputs, group, async_op)
    arriving, leaving = [each.shape[0] for each in outputs], [each.shape[0] for each in inputs]
    whole = _functional_collectives.all_to_all_single(torch.cat(inputs), arriving, leaving, group)
    for output, part in zip(outputs, whole.split_with_sizes(arriving)):
        output.copy_(part)
    return None
