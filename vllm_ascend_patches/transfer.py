"""What a prefill node and a decode node hand each other with a request, through their proxy."""

from __future__ import annotations

from typing import Any, NoReturn


def handover_in(sampling_params: Any) -> dict[str, Any]:
    handover = (sampling_params.extra_args or {}).get("kv_transfer_params")
    return handover if isinstance(handover, dict) else {}


def reject(reason: str) -> NoReturn:
    """vLLM's front end answers this error with HTTP status 400."""
    raise ValueError(f"vllm-ascend-patches: {reason}")
