"""Upstream: the front end lets values through on which the engine raises.
Right: the engine serves all clients, so one request's bad value must not reach it.
Fix: raise a ValueError beside upstream's own checks. The API answers that with status 400.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm.v1.engine.processor:Processor._validate_model_input", releases="<0.12")
@wraps("vllm.v1.engine.input_processor:InputProcessor._validate_model_input", releases=">=0.12")
def check_prompt(
    original: Function, processor: Any, prompt: Mapping[str, Any], *args: Any, **kwargs: Any
) -> None:
    original(processor, prompt, *args, **kwargs)
    # Placeholders of images, and a LoRA's own tokens, may lie beyond the model's vocabulary.
    has_more = processor.model_config.is_multimodal_model or processor.lora_config
    tokens = prompt.get("prompt_token_ids") or [0]
    _check_tokens("The prompt", [min(tokens), 0 if has_more else max(tokens)], processor)


@wraps("vllm.v1.engine.processor:Processor._validate_sampling_params", releases="<0.12")
@wraps(
    "vllm.v1.engine.input_processor:InputProcessor._validate_sampling_params",
    releases=">=0.12,<0.18",
)
def check_settings(original: Function, processor: Any, settings: Any, *args: Any) -> None:
    _check_grammar(getattr(settings, "structured_outputs", None))
    if older := getattr(settings, "guided_decoding", None):
        _check_grammar(older)
        if older.regex == "":  # the xgrammar of these releases dies of a segmentation fault
            raise ValueError("The regex of the structured output is empty.")
    original(processor, settings, *args)
    _check_tokens("allowed_token_ids", settings.allowed_token_ids or (), processor)
    if settings.min_tokens:  # only then do they index the logits
        _check_tokens("stop_token_ids", settings.stop_token_ids or (), processor)


@wraps("vllm.v1.engine.input_processor:InputProcessor._validate_params", releases=">=0.18")
def check_unless_pooling(original: Function, processor: Any, settings: Any, *args: Any) -> None:
    if hasattr(settings, "min_tokens"):
        check_settings(original, processor, settings, *args)
    else:
        original(processor, settings, *args)


@wraps("vllm.utils:AsyncMicrobatchTokenizer.decode", releases=">=0.10,<0.12")
@wraps("vllm.utils.async_utils:AsyncMicrobatchTokenizer.decode", releases=">=0.12")
def check_before_decoding(original: Function, tokenizer: Any, tokens: Any, **kwargs: Any) -> Any:
    """It decodes several clients' prompts in one call, and fails them all for one."""
    if tokens and not 0 <= min(tokens) <= max(tokens) < 2**32:
        raise ValueError("The prompt has a token id that is out of range.")
    return original(tokenizer, tokens, **kwargs)


def _check_tokens(what: str, tokens: Iterable[int], processor: Any) -> None:
    size = processor.model_config.get_vocab_size()
    for token in tokens:
        if not 0 <= token < size:
            raise ValueError(f"{what} has the token id {token}, but ids are from 0 to {size - 1}.")


def _check_grammar(grammar: Any) -> None:
    for name in ("json", "grammar", "structural_tag"):
        if isinstance(text := getattr(grammar, name, None), str) and not text.strip():
            raise ValueError(f"The {name} of the structured output is empty.")
    if getattr(grammar, "json_object", None) is False:
        raise ValueError("json_object must be true, or be left out.")
