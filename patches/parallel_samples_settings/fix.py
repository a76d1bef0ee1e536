"""Upstream: the n samples of a request get its settings as the client sent them.
Right: they get the completed ones, with the model's stop tokens and the ids of bad words.
Fix: hand those to the parent request, which the front end makes next.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps

_COMPLETED: dict[str, Any] = {}  # by request id


@wraps("vllm.v1.engine.processor:Processor.process_inputs")
def keep_settings(original: Function, processor: Any, *args: Any, **kwargs: Any) -> Any:
    prompt, request = original(processor, *args, **kwargs)
    if request.sampling_params and request.sampling_params.n > 1:
        _COMPLETED[request.request_id] = request.sampling_params
    return prompt, request


@wraps("vllm.v1.engine.parallel_sampling:ParentRequest.__init__")
def use_settings(original: Function, parent: Any, request_id: str, sampling_params: Any) -> None:
    original(parent, request_id, _COMPLETED.pop(request_id, sampling_params))
