"""torchair.inference.cache_compile: a graph on disk, which later starts run without any guard.

As in torchair, its path holds the model's class and `str()`, the options, the rank and the
function's name. The source is not in it.
"""

from __future__ import annotations

import functools
import hashlib
import importlib
import marshal
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from types import CodeType, FunctionType, MethodType, SimpleNamespace
from typing import Any

import torch
import torch.distributed as dist
from torch.fx import GraphModule

from vllm_ascend_patches.emulator import ge_backend, meter

_IMPORT, _GRAPH = "__import_", "__compiled_fn"  # how dynamo's names start


def cache_compile(
    func: MethodType, *, config: object, dynamic: bool, cache_dir: str = "", **others: object
) -> Callable[..., Any]:
    cache_dir = cache_dir or os.environ.get("TORCHAIR_CACHE_HOME", ".torchair_cache")
    model: Any = func.__self__
    run: Callable[..., Any] | None = None

    def call(*args: Any, **kwargs: Any) -> Any:
        nonlocal run
        if run is None:
            key = hashlib.sha256(f"{model}{config}{dynamic}".encode()).hexdigest()[:32]
            rank = f"world{dist.get_world_size()}global_rank{dist.get_rank()}"
            file = Path(cache_dir, f"{type(model).__name__}_{key}", rank, func.__name__, "graph")
            if file.exists():
                run = _load(file, func, sys._getframe(1).f_globals)
            else:
                run = _Saver(func, dynamic, file)
        with torch.no_grad():
            return run(*args, **kwargs)

    return call


class _Saver:
    """It saves its first trace, and deletes that when the function is traced again."""

    def __init__(self, func: MethodType, dynamic: bool, file: Path) -> None:
        self._code, self._file = func.__code__, file
        self._graphs: list[GraphModule] = []
        backend = functools.partial(ge_backend.lower, on_converted=self._graphs.append)
        self._compiled = torch.compile(func, backend=backend, fullgraph=True, dynamic=dynamic)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        from torch._dynamo.convert_frame import register_bytecode_hook

        with register_bytecode_hook(self._save):
            return self._compiled(*args, **kwargs)

    def _save(self, code: CodeType, new_code: CodeType) -> None:
        if code is not self._code:
            return
        if len(self._graphs) > 1:
            shutil.rmtree(self._file.parent, ignore_errors=True)
            return
        (graph,) = self._graphs
        names = [node.target for node in graph.graph.nodes if node.op == "get_attr"]
        saved = {
            "caller": marshal.dumps(new_code),
            "source": graph.code,
            "constants": {name: getattr(graph, name) for name in names},
        }
        self._file.parent.mkdir(parents=True, exist_ok=True)
        torch.save(saved, self._file)


def _load(file: Path, func: MethodType, callers_globals: dict[str, Any]) -> Callable[..., Any]:
    """dynamo's bytecode fetches the graph's inputs. It sees only the globals of our caller."""
    meter.emit(meter.Event("compile", "loaded"))
    saved = torch.load(file, weights_only=True)
    scope = {"torch": torch, "device": torch.device, "inf": torch.inf, "nan": torch.nan}
    exec(saved["source"], scope)
    forward: Any = scope["forward"]
    caller = marshal.loads(saved["caller"])
    names = dict(callers_globals)
    for name in caller.co_names:
        if name.startswith(_GRAPH):
            names[name] = functools.partial(forward, SimpleNamespace(**saved["constants"]))
        elif name.startswith(_IMPORT):
            names[name] = importlib.import_module(name.removeprefix(_IMPORT).replace("_dot_", "."))
    return MethodType(FunctionType(caller, names, closure=func.__closure__), func.__self__)
