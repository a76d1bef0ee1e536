"""For a request that a scheduler ends outside a step, of which vLLM tells no client."""

from __future__ import annotations

from typing import Any


def tell_the_client(
    by_client: dict[int, Any], request: Any, finish_reason: str, stop_reason: str | None = None
) -> None:
    """`by_client` is the result of the scheduler's update_from_output."""
    from vllm.v1.engine import EngineCoreOutput, EngineCoreOutputs, FinishReason

    last = EngineCoreOutput(
        request.request_id, [], finish_reason=FinishReason[finish_reason], stop_reason=stop_reason
    )
    by_client.setdefault(request.client_index, EngineCoreOutputs()).outputs.append(last)
