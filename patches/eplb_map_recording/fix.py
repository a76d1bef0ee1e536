"""Upstream: the recorded file is emptied at start-up and written in place, and transfers are begun.
Right: a reader sees the old map or the new one, and recording moves no expert.
Fix: write beside the file and rename. Start no transfers, and plan from the served placement.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vllm_ascend_patches.runtime import log
from vllm_ascend_patches.runtime.hooks import Function, before, wraps
from vllm_ascend_patches.runtime.state import State

_SERVED_PLACEMENT = State[Any](__name__, "served_placement")  # on the updator


@contextlib.contextmanager
def _scratch_beside(path: str) -> Iterator[Path]:
    """On the file system of the file itself, even if `path` is a link, so a rename is atomic."""
    scratch = Path(f"{os.path.realpath(path)}.{uuid.uuid4().hex[:8]}{os.path.splitext(path)[1]}")
    try:
        yield scratch
    finally:
        with contextlib.suppress(OSError):
            scratch.unlink()


@before("vllm_ascend.ascend_config:EplbConfig._validate_config", releases=">=0.18")
def name_the_folder(settings: Any) -> None:
    """The original creates the path's folder, and fails on a bare file name."""
    if isinstance(path := settings.config["expert_map_record_path"], str) and path:
        settings.config["expert_map_record_path"] = os.path.abspath(path)


@wraps(
    "vllm_ascend.eplb.core.eplb_utils:EPLBParamUtils.check_expert_map_record_path", releases="<0.18"
)
def check_without_emptying(original: Function, expert_map_record_path: object) -> None:
    path = expert_map_record_path
    if not isinstance(path, str) or not path.strip() or os.path.isdir(path):
        original(path)  # None passes and the rest are refused, with no file emptied
        return
    with _scratch_beside(path) as scratch:
        original(str(scratch))


@wraps("eplb_adaptor._export_tensor_to_file")
def record_atomically(
    original: Function, adaptor: Any, expert_maps: Any, expert_map_record_path: str
) -> None:
    if adaptor.rank_id != 0:
        return
    path = os.path.realpath(expert_map_record_path)
    try:
        with _scratch_beside(path) as scratch:
            original(adaptor, expert_maps, str(scratch))
            with scratch.open("rb") as written:
                os.fsync(written.fileno())
            if os.path.exists(path):
                shutil.copymode(path, scratch)
            scratch.replace(path)
    except OSError as error:  # a full disk is no reason to stop serving
        log.warning(f"Cannot record the expert map, so {path} is left as it was: {error}")


@wraps("eplb_updator.update_expert_weight_flag")
def start_no_transfers(original: Function, updator: Any) -> bool:
    """The original starts them while recording, and never waits for them."""
    return original(updator) and updator.expert_map_record_path is None


@before("eplb_updator.wakeup_eplb_worker")
def plan_from_what_is_served(updator: Any) -> None:
    """Load is counted by slot, so read against the last recording it goes to the wrong experts."""
    if updator.expert_map_record_path is not None:
        if _SERVED_PLACEMENT.get(updator) is None:
            _SERVED_PLACEMENT.set(updator, updator.shared_dict["expert_maps"])
        updator.shared_dict["expert_maps"] = _SERVED_PLACEMENT.get(updator)
