"""A plugin shows that the weights were never converted. The emulator has only one format."""

from typing import Any

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.probes import CauseFoundError, watching
from vllm_ascend_patches.runtime.hooks import Function

_NZ = 29


def check_formats() -> None:
    import torch_npu

    formats: dict[object, int] = {}  # by parameter

    @watching(torch_npu, "npu_format_cast_")
    def note_format(original: Function, tensor: Any, acl_format: int) -> Any:
        formats[tensor] = acl_format
        return original(tensor, acl_format)

    @watching(torch_npu, "npu_grouped_matmul_swiglu_quant")
    def check(original: Function, **call: Any) -> Any:
        if formats.get(call["weight"]) != _NZ:
            raise CauseFoundError(
                "the fused expert operator gets weights that are not in NZ format"
            )
        return original(**call)


_PLAIN = tiny(
    "qwen3_moe",
    w8a8=True,
    variables={"VLLM_ASCEND_ENABLE_NZ": "0"},
    requests=[[Request(5, 3)]],
    plugin=f"{__name__}:check_formats",
    quick=True,
)

CASES = [Case(_PLAIN, "crash", "not in NZ format")]
