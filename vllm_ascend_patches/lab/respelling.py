"""The lab's launches are written once for all releases. This fits them to the installed one."""

from __future__ import annotations

from dataclasses import replace

from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.plan.installation import is_release

_IN_EPLB_CONFIG = {
    "dynamic_eplb": "dynamic_eplb",
    "expert_map_path": "expert_map_path",
    "expert_map_record_path": "expert_map_record_path",
    "eplb_policy_type": "eplb_policy_type",
    "init_redundancy_expert": "num_redundant_experts",
    "num_iterations_eplb_update": "expert_heat_collection_interval",
    "num_wait_worker_iterations": "algorithm_execution_interval",
}


def respelt(launch: Launch) -> Launch:
    """A user's launch, which is held against a release, keeps its words."""
    if is_release("<0.18"):
        return launch
    return _without_binding(launch if launch.release else in_later_words(launch))


def _without_binding(launch: Launch) -> Launch:
    """On an Arm host, upstream would by default move processes and interrupts between cores."""
    extra = {**launch.settings("additional-config"), "enable_cpu_binding": False}
    return replace(launch, options={**launch.options, "additional-config": extra})


def in_later_words(launch: Launch) -> Launch:
    options = {flag: value for flag, value in launch.options.items() if flag != "swap-space"}
    if compilation := launch.settings("compilation-config"):
        options["compilation-config"] = {
            "mode" if key == "level" else key: value for key, value in compilation.items()
        }
    extra = dict(launch.settings("additional-config"))
    if eplb := {new: extra.pop(old) for old, new in _IN_EPLB_CONFIG.items() if old in extra}:
        options["additional-config"] = {**extra, "eplb_config": eplb}
    return replace(launch, options=options)
