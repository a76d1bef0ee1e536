"""What keeps a patch set from being half there. They wrap three steps of a worker's start."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from vllm_ascend_patches.errors import InstallError
from vllm_ascend_patches.runtime import log
from vllm_ascend_patches.runtime.edits import GUARDS, Edits
from vllm_ascend_patches.runtime.hooks import Function, Override

# scripts/fingerprint finds these on each release, and the planner in the installed source.
TARGETS = {
    "worker": "worker_base.__init__",
    "world": "vllm.distributed.parallel_state:init_world_group",
}


class Guards:
    def __init__(self, plan: str, digest: str, edits: Edits) -> None:
        self._plan = plan
        self._digest = digest
        self._edits = edits
        self._model_config: Any = None
        self._read_back_override = Override(self._read_back)

    def overrides(self, symbols: Mapping[str, str]) -> dict[str, Override]:
        return {
            symbols["worker"]: Override(self._meet_worker),
            symbols["world"]: Override(self._compare_ranks),
        }

    def _meet_worker(
        self, original: Function, worker: Any, vllm_config: Any, *args: Any, **kwargs: Any
    ) -> None:
        """Every worker derives from vLLM's base, so this finds it wherever its module is."""
        from vllm_ascend_patches.runtime.engines import uncovered_engine

        self._model_config = vllm_config.model_config
        engine = uncovered_engine(vllm_config)
        self._edits.pass_through(engine is not None)
        if engine:
            log.warning(f"{engine} not covered: this worker runs unpatched.")
        else:
            self._edits.install(
                GUARDS, type(worker), "worker:load_model", self._read_back_override, math.inf
            )
        original(worker, vllm_config, *args, **kwargs)

    def _compare_ranks(
        self, original: Function, world: list[int], *args: Any, **kwargs: Any
    ) -> Any:
        if self._edits.is_passing_through or len(world) == 1:
            return original(world, *args, **kwargs)
        from vllm_ascend_patches.runtime import ranks

        self._try(ranks.publish, self._plan)
        group = original(world, *args, **kwargs)  # returns once every rank has got this far
        if others := self._try(ranks.differing, self._plan, world):
            message = (
                f"The ranks are not patched alike: rank {group.rank} has {self._plan}, "
                f"but {others}. Give every node the same vllm-ascend-patches "
                "and VLLM_ASCEND_PATCHES."
            )
            if not self._model_config or ranks.has_experts(self._model_config.hf_config.to_dict()):
                raise InstallError(message)
            log.warning(f"{message} This model has no experts, so it runs all the same.")
        return group

    def _try(self, step: Function, *args: Any) -> Any:
        try:
            return step(*args)
        except Exception as error:
            log.warning(f"Could not check that all ranks are patched alike: {error}")
            return None

    def _read_back(self, original: Function, worker: Any, *args: Any, **kwargs: Any) -> Any:
        from vllm_ascend_patches.runtime.engines import key_torchair_graphs
        from vllm_ascend_patches.runtime.readback import displaced

        result = original(worker, *args, **kwargs)
        runner = worker.model_runner
        key_torchair_graphs(runner, self._digest)
        live = [worker, runner, *runner.get_model().modules()]
        if not self._edits.is_passing_through and (lost := list(displaced(self._edits, live))):
            raise InstallError(
                f"{' '.join(lost)} Remove what does that, or leave the patch out in "
                "VLLM_ASCEND_PATCHES."
            )
        return result
