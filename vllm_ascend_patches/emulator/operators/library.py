"""Defines the operators in torch and puts them where torch_npu has them."""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

import torch
from torch.library import Library

from vllm_ascend_patches.emulator import operator_lists
from vllm_ascend_patches.emulator.launch import has_triton_interpreter
from vllm_ascend_patches.plan.installation import is_release, nearest_release

from . import (  # noqa: F401  (importing these fills KERNELS and FAKES)
    attention,
    cache,
    experts,
    fused_attention,
    gating,
    mc2,
    misc,
    mla,
    norms,
    quantization,
    rotary,
    shapes,
    sorting,
    triton_kernels,
)
from .contract import NotEmulated
from .registry import FAKES, KERNELS, bind, refusing

# torch drops a library's operators when the library is collected.
_libraries: dict[str, object] = {}


def shipped_release() -> dict[str, Any]:
    """The schemas and names of the torch_npu that goes with the installed vllm-ascend."""
    version = nearest_release().schemas
    lists = operator_lists.read(version)
    if not lists:
        raise NotEmulated(
            f"The emulator has no schemas of torch_npu {version}. Run scripts/schemas."
        )
    return {"torch_npu": version, **lists}


def install(torch_npu: ModuleType) -> None:
    """Give a stand-in `torch_npu` its operators and its `atb` submodule."""
    release = shipped_release()
    emulated = {}
    for namespace, schemas in release["schemas"].items():
        if namespace not in _libraries:
            _libraries[namespace] = _define(namespace, schemas)
        for schema in schemas:
            name = schema.partition("(")[0].partition(".")[0]
            emulated[name] = getattr(getattr(torch.ops, namespace), name)

    if is_release(">=0.13,<0.18") and not has_triton_interpreter() and "vllm" not in _libraries:
        _libraries["vllm"] = triton_kernels.define()

    atb = ModuleType(f"{torch_npu.__name__}.atb")
    sys.modules[atb.__name__] = vars(torch_npu)["atb"] = atb
    for home, path in ((torch_npu, "torch_npu"), (atb, "torch_npu.atb")):
        for name in release["names"][path]:
            setattr(home, name, emulated.get(name) or refusing(f"{path}.{name}"))


def _define(namespace: str, schemas: list[str]) -> object:
    library: Any = Library(namespace, "FRAGMENT")
    for text in schemas:
        library.define(text)
        overload = text.partition("(")[0]
        schema = torch._C.parse_schema(text)
        if overload in KERNELS:
            library.impl(overload, bind(schema, KERNELS[overload], refuse_others=True), "CPU")
        else:
            library.impl(overload, refusing(f"{namespace}::{overload}"), "CPU")
        if overload in FAKES:
            library.impl(overload, bind(schema, FAKES[overload], refuse_others=False), "Meta")
        elif schema.returns:
            library.impl(overload, refusing(f"{namespace}::{overload}, when traced,"), "Meta")
    return library
