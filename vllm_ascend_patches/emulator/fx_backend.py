"""npugraph_ex, which TorchAir calls its mode "reduce-overhead": it fuses, and then runs eagerly."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

from vllm_ascend_patches.emulator import ge_backend

_fusions: list[dict[str, Any]] = []


class CompilerConfig(SimpleNamespace):
    def __init__(self) -> None:
        debug = SimpleNamespace(aclgraph=SimpleNamespace())
        experimental = SimpleNamespace(aclgraph=SimpleNamespace())
        super().__init__(mode="max-autotune", debug=debug, experimental_config=experimental)


def register_replacement(**fusion: Any) -> None:
    _fusions.append(fusion)


def get_npu_backend(compiler_config: CompilerConfig) -> Callable[..., Any]:
    from torch._dynamo.backends.common import aot_autograd

    if compiler_config.mode != "reduce-overhead":
        return ge_backend.lower
    backend: Callable[..., Any] = aot_autograd(fw_compiler=_fused)
    return backend


def _fused(graph: Any, inputs: Sequence[Any]) -> Any:
    from torch._functorch._aot_autograd.utils import make_boxed_func

    if _patterns(len(_fusions)).apply(graph):
        graph.recompile()
    return make_boxed_func(graph.forward)


@functools.cache
def _patterns(count: int) -> Any:
    """Traced only now, as that is slow and a launch in eager mode needs none."""
    from torch._inductor import pattern_matcher
    from torch._subclasses.fake_tensor import unset_fake_temporarily

    matcher: Any = pattern_matcher
    patterns = matcher.PatternMatcherPass()
    with unset_fake_temporarily():
        for fusion in _fusions[:count]:
            matcher.register_replacement(**fusion, trace_fn=matcher.fwd_only, pass_dicts=patterns)
    return patterns
