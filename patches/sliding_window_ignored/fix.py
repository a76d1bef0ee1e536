"""Upstream: attention ignores a layer's sliding window, or names it where the operator ignores it.
Right: a token sees only the last `window` tokens, in every kind of step.
Fix: mask a step that reaches beyond the window. Within it, decode as a layer without one does.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import State

_ATTENTION = "vllm_ascend.attention.attention_v1:AscendAttentionBackendImpl"
_WITH_A_WINDOW = Switch()
# On a step's metadata, by window and contexts: a drafter changes those in place.
_BANDS = State[dict[tuple[int, ...], Any]](__name__, "bands")


@after(f"{_ATTENTION}.__init__")
def notice_window(attention: Any) -> None:
    if attention.sliding_window and attention.attn_type == "decoder":
        _WITH_A_WINDOW.turn_on()


@wraps(f"{_ATTENTION}.forward", releases="<0.12", when=_WITH_A_WINDOW)
def cache_and_attend(
    original: Function,
    attention: Any,
    layer: Any,
    query: Any,
    key: Any,
    value: Any,
    kv_cache: Any,
    step: Any,
    output: Any = None,
    trace_flag: bool = True,
) -> Any:
    """With `trace_flag` it only enters a custom op, which calls it again."""
    if trace_flag or not _reaches_beyond(attention, step, kv_cache):
        return original(attention, layer, query, key, value, kv_cache, step, output, trace_flag)
    from vllm_ascend_patches.kernels.paged import Cache, write_cache

    tokens = step.num_actual_tokens
    write_cache(key[:tokens], value[:tokens], Cache(kv_cache[0], kv_cache[1]), step.slot_mapping)
    return _attend_in_band(attention, query, kv_cache, step, output).flatten(1)


@wraps(f"{_ATTENTION}.forward_impl", releases="==0.12.0", when=_WITH_A_WINDOW)
def attend(
    original: Function,
    attention: Any,
    query: Any,
    key: Any,
    value: Any,
    kv_cache: Any,
    step: Any,
    output: Any,
) -> Any:
    from vllm.forward_context import get_forward_context

    # A full graph replays its attention with other lengths. `audit` warns of that.
    if not get_forward_context().capturing and _reaches_beyond(attention, step, kv_cache):
        return _attend_in_band(attention, query, kv_cache, step, output)
    return original(attention, query, key, value, kv_cache, step, output)


@wraps(f"{_ATTENTION}.forward_impl", releases=">=0.13,<0.18", when=_WITH_A_WINDOW)
def attend_by_query_ends(
    original: Function,
    attention: Any,
    query: Any,
    key: Any,
    value: Any,
    kv_cache: Any,
    step: Any,
    output: Any,
) -> Any:
    from vllm.forward_context import get_forward_context

    from vllm_ascend_patches.kernels.paged import Cache, attend_in_band, make_band

    if get_forward_context().capturing or not _reaches_beyond(attention, step, kv_cache):
        return original(attention, query, key, value, kv_cache, step, output)
    cache, window = Cache(kv_cache[0], kv_cache[1]), attention.sliding_window
    bands, contexts, ends = (
        _BANDS.get(step) or {},
        step.seq_lens.tolist(),
        step.actual_seq_lengths_q,
    )
    if (lengths := (window, *contexts)) not in bands:
        queries = [end - start for start, end in zip([0, *ends], ends)]
        bands[lengths] = make_band(window, queries, contexts, step.block_tables, cache)
        _BANDS.set(step, bands)
    attend_in_band(query, cache, bands[lengths], attention.scale, output)
    return output


@wraps(f"{_ATTENTION}.forward_impl", releases=">=0.18", when=_WITH_A_WINDOW)
def attend_unless_with_sinks(original: Function, attention: Any, *args: Any) -> Any:
    """With sinks, upstream has the operator keep to a band."""
    if attention.sinks is not None:
        return original(attention, *args)
    return attend_by_query_ends(original, attention, *args)


@wraps(
    f"{_ATTENTION}._forward_decode_only", releases=">=0.10.1,<0.13,!=0.11.0", when=_WITH_A_WINDOW
)
@wraps(f"{_ATTENTION}._forward_fia_slidingwindow", releases=">=0.13", when=_WITH_A_WINDOW)
def decode_within(original: Function, attention: Any, query: Any, step: Any, output: Any) -> Any:
    """The original's own path for windows takes no padded batch, or drops its result."""
    from vllm_ascend_patches.kernels.paged import Cache, attend_to_all

    cache = Cache(attention.key_cache, attention.value_cache)
    if not _is_ours(attention, cache):
        return original(attention, query, step, output)
    attend_to_all(query, cache, step.block_tables, step.seq_lens, attention.scale, output)
    return output


def _is_ours(attention: Any, kv_cache: Any) -> bool:
    """A quantized cache, and the 310P's layout, need other operators."""
    if not attention.sliding_window or len(kv_cache) < 2:
        return False
    heads = (attention.num_kv_heads, attention.head_size)
    return bool(kv_cache[0].is_floating_point() and kv_cache[0].shape[2:] == heads)


def _reaches_beyond(attention: Any, step: Any, kv_cache: Any) -> bool:
    if step is None or not _is_ours(attention, kv_cache):
        return False
    return bool(step.seq_lens.max() > attention.sliding_window)  # these lengths are on the host


def _attend_in_band(attention: Any, query: Any, kv_cache: Any, step: Any, output: Any) -> Any:
    from vllm_ascend_patches.kernels.paged import Cache, attend_in_band, make_band

    cache, window = Cache(kv_cache[0], kv_cache[1]), attention.sliding_window
    bands, contexts = _BANDS.get(step) or {}, step.seq_lens.tolist()
    if (key := (window, *contexts)) not in bands:
        bands[key] = make_band(window, step.query_lens.tolist(), contexts, step.block_tables, cache)
        _BANDS.set(step, bands)
    attend_in_band(query, cache, bands[key], attention.scale, output)
    return output
