"""Upstream: a full graph captures and updates attention as plainly causal, in every layer.
Right: in a layer with a sliding window, a token sees only the last `window` tokens.
Fix: capture such a layer with a mask and a block table of its own, and fill those in each step.
"""

from functools import partial
from typing import Any, NamedTuple

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import State

_ATTENTION = "vllm_ascend.attention.attention_v1"
_IMPL = "vllm_ascend.attention.attention_v1:AscendAttentionBackendImpl"
_BEYOND_A_WINDOW = Switch()
_WINDOWS = State[dict[int, Any]](__name__, "windows")  # their rows, on a builder of metadata
_ROWS = State[Any](__name__, "rows")  # on a layer's attention


class _Task(NamedTuple):
    rows: Any
    call: dict[str, Any]
    handle: Any
    updated: Any  # the event for which the graph waits


_TASKS: dict[int, list[_Task]] = {}  # by the graph's size


@after("runner.initialize_aclgraph_capture", releases="<0.13")
@after("runner.initialize_kv_cache", releases=">=0.13")
def notice_windows(runner: Any) -> None:
    config = runner.compilation_config
    if not config.cudagraph_mode.has_full_cudagraphs():
        return
    from vllm_ascend_patches.kernels.window_rows import WindowRows

    for group in runner._attn_group_iterator():
        windows: dict[int, Any] = {}
        for layer in map(config.static_forward_context.get, group.layer_names):
            window = getattr(layer, "sliding_window", None)
            if window and window < runner.model_config.max_model_len:
                if window not in windows:
                    tokens, keys = max(config.cudagraph_capture_sizes), layer.kv_cache[0][0]
                    windows[window] = WindowRows(window, tokens, keys.shape[1], keys.device)
                _ROWS.set(layer.impl, windows[window])
                _BEYOND_A_WINDOW.turn_on()
        _WINDOWS.set(group.get_metadata_builder(), windows)


@after("runner.initialize_kv_cache", releases="<0.12")
def drop_idle_windows(runner: Any) -> None:
    """This release decodes a layer with any window in a way that a full graph cannot update."""
    if runner.compilation_config.cudagraph_mode.has_full_cudagraphs():
        for layer in runner.compilation_config.static_forward_context.values():
            if (getattr(layer, "sliding_window", None) or 0) >= runner.model_config.max_model_len:
                layer.impl.sliding_window = None


@wraps(
    f"{_ATTENTION}:AscendAttentionMetadataBuilder.build", releases="!=0.12.0", when=_BEYOND_A_WINDOW
)
def fill_rows_by_batch(original: Function, builder: Any, *args: Any, **call: Any) -> Any:
    step, batch = original(builder, *args, **call), call.get("common_attn_metadata") or args[1]
    tokens, requests = max(batch.num_input_tokens, batch.num_actual_tokens), batch.num_reqs
    queries = batch.query_start_loc_cpu[: requests + 1].diff()
    if batch.max_query_len == 1:  # a dummy run may leave those of an earlier step
        queries = queries.new_ones(requests)
    for rows in (_WINDOWS.get(builder) or {}).values():
        if queries.sum() <= tokens <= len(rows.mask):
            rows.fill(
                tokens, queries, step.seq_lens[:requests].clamp(min=queries), step.block_tables
            )
    return step


@wraps(
    f"{_ATTENTION}:AscendAttentionMetadataBuilder.build", releases="==0.12.0", when=_BEYOND_A_WINDOW
)
def fill_rows(original: Function, builder: Any, *args: Any, **call: Any) -> Any:
    step = original(builder, *args, **call)
    tokens = (call.get("common_attn_metadata") or args[1]).num_input_tokens
    for rows in (_WINDOWS.get(builder) or {}).values():
        if step.query_start_loc_list[-1] <= tokens <= len(rows.mask):
            rows.fill(tokens, step.query_lens, step.seq_lens, step.block_tables)
    return step


@wraps(f"{_IMPL}._forward_decode_only", releases="<0.12", when=_BEYOND_A_WINDOW)
def capture_decode(original: Function, attention: Any, query: Any, step: Any, output: Any) -> Any:
    from vllm.forward_context import get_forward_context

    if get_forward_context().capturing and _ROWS.get(attention):
        return capture_window(original, attention, query, None, None, step, output)[0]
    return original(attention, query, step, output)


@wraps(f"{_IMPL}.full_graph_attention", releases="==0.12.0", when=_BEYOND_A_WINDOW)
@wraps(f"{_IMPL}.full_graph_fia", releases=">=0.13", when=_BEYOND_A_WINDOW)
def capture_window(
    original: Function, attention: Any, query: Any, key: Any, value: Any, step: Any, output: Any
) -> Any:
    if not (rows := _ROWS.get(attention)):
        return original(attention, query, key, value, step, output)
    import torch_npu
    from vllm_ascend.utils import weak_ref_tensors as weak  # so that graphs go on sharing memory

    npu, tokens = torch_npu.npu, len(query)
    query, log_sums = query.contiguous(), query.new_empty(1)
    call = {
        "query": weak(query[:, :, None]),
        "key": attention.key_cache.flatten(2),
        "value": attention.value_cache.flatten(2),
        "block_table": rows.block_table[:tokens],
        "block_size": attention.key_cache.shape[1],
        "atten_mask": rows.mask[:tokens],
        "input_layout": "BNSD",
        "num_heads": attention.num_heads,
        "num_key_value_heads": attention.num_kv_heads,
        "scale": attention.scale,
    }
    workspace = torch_npu._npu_fused_infer_attention_score_get_max_workspace(
        **call, actual_seq_lengths_kv=rows.lengths
    )
    call.update(workspace=weak(workspace), out=weak([output[:, :, None], log_sums]))

    stream, updated = npu.current_stream(), npu.ExternalEvent()
    updated.wait(stream)
    updated.reset(stream)
    npu.graph_task_group_begin(stream)
    torch_npu.npu_fused_infer_attention_score.out(**call, actual_seq_lengths_kv=rows.lengths)
    task = _Task(rows, call, npu.graph_task_group_end(stream), updated)
    _TASKS.setdefault(tokens, []).append(task)
    return output, tokens


@wraps(
    "vllm_ascend.compilation.acl_graph:update_attn_params", releases="<0.18", when=_BEYOND_A_WINDOW
)
def update_windows(original: Function, stream: Any, context: Any, tokens: int, *rest: Any) -> None:
    import torch_npu

    npu, attend = torch_npu.npu, torch_npu.npu_fused_infer_attention_score.out
    with npu.stream(stream):
        for task in _TASKS[tokens]:
            npu.graph_task_update_begin(stream, task.handle)
            attend(**task.call, actual_seq_lengths_kv=task.rows.lengths)
            npu.graph_task_update_end(stream)
            task.updated.record(stream)
    original(stream, context, tokens, *rest)


@wraps(f"{_IMPL}.update_graph_params", releases=">=0.18", when=_BEYOND_A_WINDOW)
def update_the_models_windows(original: Function, stream: Any, context: Any, *rest: Any) -> None:
    update = original if context.is_draft_model else partial(update_windows, original)
    update(stream, context, *rest)
