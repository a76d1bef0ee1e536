"""Upstream: the engine compiles every grammar with the backend of its first one.
Right: the front end has checked a grammar against one backend, and only that one may get it.
Fix: keep a second backend. Both write their masks in the same format.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, replaces, wraps
from vllm_ascend_patches.runtime.state import State

_MANAGER = "vllm.v1.structured_output:StructuredOutputManager"
_SECOND_BACKEND = State[Any](__name__, "second_backend")  # on the manager
_OUTLINES = State[Any](__name__, "outlines")  # on the manager


@wraps(f"{_MANAGER}._async_create_grammar", releases="<0.13")
@wraps(f"{_MANAGER}._create_grammar", releases=">=0.13,<0.18")
def compile_with_own_backend(original: Function, manager: Any, request: Any) -> Any:
    from vllm.v1.structured_output import GuidanceBackend, XgrammarBackend

    own = {"xgrammar": XgrammarBackend, "guidance": GuidanceBackend}.get(_backend_name(request))
    if own is None or isinstance(manager.backend, own):
        return original(manager, request)
    backend = _SECOND_BACKEND.get(manager)
    if not isinstance(backend, own):
        config = manager.vllm_config
        vocabulary = config.model_config.get_vocab_size()
        backend = own(config, tokenizer=manager.tokenizer, vocab_size=vocabulary)
        _SECOND_BACKEND.set(manager, backend)
    return backend.compile_grammar(*request.structured_output_request.structured_output_key)


@wraps(f"{_MANAGER}._create_grammar", releases=">=0.18")
def compile_with_outlines_too(original: Function, manager: Any, request: Any) -> Any:
    """The front end picks that for a schema that neither of the others can handle."""
    if _backend_name(request) != "outlines":
        return compile_with_own_backend(original, manager, request)
    from vllm.v1.structured_output.backend_outlines import OutlinesBackend

    if (backend := _OUTLINES.get(manager)) is None:
        config = manager.vllm_config
        backend = OutlinesBackend(config, manager.tokenizer, config.model_config.get_vocab_size())
        _OUTLINES.set(manager, backend)
    return backend.compile_grammar(*request.structured_output_request.structured_output_key)


@replaces(
    "vllm_ascend.patch.platform.patch_structured_output:_raise_mixed_backend", releases=">=0.23"
)
def take_any_backend(first_backend: str, own_backend: str) -> None:
    """The original rejects a valid request for the backend that an earlier client needed."""


def _backend_name(request: Any) -> str:
    settings = request.sampling_params
    if hasattr(settings, "structured_outputs"):
        return str(settings.structured_outputs._backend)
    return str(settings.guided_decoding.backend)
