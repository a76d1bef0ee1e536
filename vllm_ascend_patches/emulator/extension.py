"""The two modules of vllm-ascend that its build writes for one kind of device."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType

import torch
from torch import Tensor

from vllm_ascend_patches.emulator import launch
from vllm_ascend_patches.emulator.operators import compiled, lora
from vllm_ascend_patches.plan.installation import is_release

_BUILD_INFO = "vllm_ascend._build_info"
_KERNELS = "vllm_ascend.vllm_ascend_C"

_BUILDS = {
    "a2": {"__soc_version__": "ASCEND910B1", "__device_type__": "_910B"},
    "a3": {"__soc_version__": "ASCEND910_9391", "__device_type__": "_910_93"},
}

# The namespace was renamed in 0.10.2rc1. From 0.18 on, upstream keeps other things in the old one.
_NAMESPACES = ["_C_ascend"] if is_release(">=0.18") else ["_C", "_C_ascend"]
_LIBRARIES = [torch.library.Library(name, "FRAGMENT") for name in _NAMESPACES]


class _Finder(MetaPathFinder, Loader):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(fullname, self) if fullname in (_BUILD_INFO, _KERNELS) else None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ == _BUILD_INFO:
            vars(module).update(__getattr__=_build_setting, __sleep_mode_enabled__=False)
        elif launch.has_extension():
            _define_kernels()
        else:
            raise ModuleNotFoundError(f"No module named {_KERNELS!r}", name=_KERNELS)


def install() -> None:
    sys.meta_path.insert(0, _Finder())


def might_have(namespace: str, asking: FrameType) -> bool:
    """An operator that we lack. `_C` is also where vLLM's CUDA kernels are, which no NPU has."""
    is_cudas = asking.f_globals.get("__name__", "").startswith("vllm.")
    return _KERNELS in sys.modules and namespace in _NAMESPACES and not is_cudas


def _build_setting(name: str) -> str:
    # Looked up on each use, so that a process can import vllm-ascend and then fork for any SoC.
    if name == "__device_type__" and is_release(">=0.13"):
        return launch.soc().upper()
    try:
        return _BUILDS[launch.soc()][name]
    except KeyError:
        raise AttributeError(name) from None


def _define_kernels() -> None:
    kernels = {
        "weak_ref_tensor(Tensor input) -> Tensor": _weak_ref_tensor,
        "rotary_embedding(Tensor positions, Tensor query, Tensor key, int head_size, "
        "Tensor cos_sin_cache, bool is_neox) -> (Tensor, Tensor)": _rotary_embedding,
        "batch_matmul_transpose(Tensor a, Tensor b, Tensor(a!) out) -> ()": _batch_matmul_transpose,
    }
    for library in _LIBRARIES:
        for schema, kernel in kernels.items():
            name = library.define(schema)
            for key in ("CPU", "Meta"):
                library.impl(name, kernel, key)
        for schema, kernel in compiled.kernels().items():
            library.impl(library.define(schema), kernel, "CPU")
        for name, fake in {**lora.FAKES, **compiled.fakes()}.items():
            library.impl(name, fake, "Meta")


def _weak_ref_tensor(tensor: Tensor) -> Tensor:
    return tensor.detach()


def _rotary_embedding(
    positions: Tensor, query: Tensor, key: Tensor, head_size: int, cache: Tensor, is_neox: bool
) -> tuple[Tensor, Tensor]:
    if not is_neox:
        raise RuntimeError("rotary_embedding supports only the neox style")
    cos, sin = cache[positions.reshape(-1, 1)].float().chunk(2, dim=-1)
    half = cos.shape[-1]

    def rotated(states: Tensor) -> Tensor:
        heads = states.reshape(cos.shape[0], -1, head_size).float()
        x, y, rest = heads.split_with_sizes([half, half, head_size - 2 * half], dim=-1)
        return torch.cat([x * cos - y * sin, y * cos + x * sin, rest], dim=-1).to(states.dtype)

    return rotated(query), rotated(key)


def _batch_matmul_transpose(a: Tensor, b: Tensor, out: Tensor) -> None:
    out.copy_(torch.einsum("bhk,hkn->bhn", a.float(), b.float()))
