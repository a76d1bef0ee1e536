"""What keeps a patch set from being half there. They wrap three steps of a worker's start."""

from __future__ import annotations

from typing import Any

from vllm_ascend_patches.errors import InstallError
from vllm_ascend_patches.runtime import log
from vllm_ascend_patches.runtime.edits import Edits
from vllm_ascend_patches.runtime.overrides import Function, Override

NAME = "the start-up checks"
_WORKER = "vllm_ascend.worker.worker_v1:NPUWorker"
_V0_WORKER = "vllm_ascend.worker.worker:NPUWorker"


class Guards:
    def __init__(self, plan: str, edits: Edits) -> None:
        self._plan = plan
        self._edits = edits
        self._model_config: Any = None

    def overrides(self) -> list[Override]:
        functions: dict[str, Function] = {
            f"{_WORKER}.__init__": self._pass_through_if_uncovered,
            f"{_V0_WORKER}.__init__": self._pass_through_if_uncovered,
            "vllm.distributed.parallel_state:init_world_group": self._compare_ranks,
            f"{_WORKER}.load_model": self._read_back,
        }
        return [Override(symbol, "guards", function) for symbol, function in functions.items()]

    def _pass_through_if_uncovered(
        self, original: Function, worker: Any, vllm_config: Any, *args: Any, **kwargs: Any
    ) -> None:
        from vllm import envs
        from vllm_ascend.ascend_config import init_ascend_config

        self._model_config = vllm_config.model_config
        torchair = getattr(init_ascend_config(vllm_config), "torchair_graph_config", None)
        # TorchAir's graph cache ignores source, so a patched graph would outlive its patch.
        uses_torchair = torchair is not None and torchair.enabled
        self._edits.passing_through = uses_torchair or not getattr(envs, "VLLM_USE_V1", True)
        if self._edits.passing_through:
            engine = "TorchAir graphs are" if uses_torchair else "The V0 engine is"
            log.warning(f"{engine} not covered: this worker runs unpatched.")
        original(worker, vllm_config, *args, **kwargs)

    def _compare_ranks(
        self, original: Function, world: list[int], *args: Any, **kwargs: Any
    ) -> Any:
        if self._edits.passing_through or len(world) == 1:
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
        from vllm_ascend_patches.runtime.readback import displaced

        result = original(worker, *args, **kwargs)
        runner = worker.model_runner
        fixes = [edit for edit in (*self._edits.made, *self._edits.watched) if edit.patch != NAME]
        live = [worker, runner, *runner.get_model().modules()]
        if not self._edits.passing_through and (lost := list(displaced(fixes, live))):
            raise InstallError(
                f"{' '.join(lost)} Remove what does that, or leave the patch out in "
                "VLLM_ASCEND_PATCHES."
            )
        return result
