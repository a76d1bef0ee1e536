"""Runs in a worker: gives each operator's calls to the emulator's kernel too, and compares."""

from __future__ import annotations

import importlib
import math
from functools import partial
from typing import Any, Callable

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves, tree_map_only

from vllm_ascend_patches.emulator import observer
from vllm_ascend_patches.emulator.operators import library, waivers
from vllm_ascend_patches.emulator.operators.registry import KERNELS, bind
from vllm_ascend_patches.lab.device.pages import Pages

_CALLS = 4  # of each operator: a prefill's and a decode's, in two layers
_COLLECTIVE = "npu_moe_distribute_"  # one rank cannot repeat these; the reproducers cover them
_found: dict[str, dict[str, Any]] = {}


def emulated_operators() -> dict[str, list[torch.FunctionSchema]]:
    schemas: dict[str, list[torch.FunctionSchema]] = {}
    for texts in library.shipped_release()["schemas"].values():
        for text in texts:
            if (overload := text.partition("(")[0]) in KERNELS:
                schemas.setdefault(overload.partition(".")[0], []).append(
                    torch._C.parse_schema(text)
                )
    return schemas


def probe(worker: object) -> dict[str, Any]:
    """Starts comparing before the requests, and reports after them."""
    torch_npu = importlib.import_module("torch_npu")
    if not _found:
        for name, schemas in emulated_operators().items():
            _found[name] = {"calls": 0, "error": 0.0, "problem": None}
            for home in (torch_npu, getattr(torch_npu, "atb", None)):
                if hasattr(home, name) and not name.startswith(_COLLECTIVE):
                    setattr(home, name, partial(_compare, name, schemas, getattr(home, name)))
    return {"operators": _found, "waivers": sorted(each.name for each in waivers.take_used())}


def _compare(
    name: str, schemas: list[Any], real: Callable[..., Any], *args: Any, **kwargs: Any
) -> Any:
    record = _found[name]
    if record["calls"] >= _CALLS:
        return real(*args, **kwargs)
    record["calls"] += 1
    fitting = [each for each in schemas if set(kwargs) <= {a.name for a in each.arguments}]
    if not fitting:
        record["problem"] = f"No schema of the emulator's takes {', '.join(kwargs)}"
        return real(*args, **kwargs)
    schema = fitting[0]
    arguments = {**dict(zip((each.name for each in schema.arguments), args)), **kwargs}
    pages = Pages(name, arguments)
    copies = tree_map_only(Tensor, pages.on_host, arguments)
    result = real(*args, **kwargs)
    # Some operators answer by writing into their arguments.
    found = tree_map_only(Tensor, pages.on_host, (result, arguments))
    try:
        overload = ".".join(filter(None, (name, schema.overload_name)))
        with observer.suspended():  # where the emulator stands in for the device too
            expected = bind(schema, KERNELS[overload], refuse_others=True)(**copies)
            pairs = zip(found, (expected, copies))
            errors = [_error(*each) for pair in pairs for each in zip(*map(tree_leaves, pair))]
        record["error"] = max(record["error"], *errors)
    except Exception as error:
        record["problem"] = f"{type(error).__name__}: {error}"
    return result


def _error(found: object, expected: object) -> float:
    """Relative to the largest value. What the emulator leaves undefined is not compared."""
    if not isinstance(found, Tensor) or not isinstance(expected, Tensor) or not expected.numel():
        return 0.0
    if (found.shape, found.dtype) != (expected.shape, expected.dtype):
        raise ValueError(f"{found.dtype}{[*found.shape]}, not {expected.dtype}{[*expected.shape]}")
    is_whole = not expected.is_floating_point() and expected.dtype != torch.bool
    defined = expected != torch.iinfo(expected.dtype).max if is_whole else expected.isfinite()
    ours, theirs = expected[defined].double(), found[defined].double()
    if not ours.numel():
        return 0.0
    # An index that is off by one is wrong, but an int8 value is only rounded.
    unit = 1.0 if is_whole and expected.dtype != torch.int8 else max(float(ours.abs().max()), 1e-30)
    error = float((ours - theirs).abs().max()) / unit
    return error if math.isfinite(error) else 1.0
