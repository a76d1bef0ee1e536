"""Upstream: a full graph captures and updates attention without its sinks.
Right: it takes the operator of eager mode, with the sinks and the layer's window.
Fix: capture that operator, and give it each step's lengths.
"""

from typing import Any, NamedTuple

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import State

_IMPL = "vllm_ascend.attention.attention_v1:AscendAttentionBackendImpl"
_CAUSAL, _BAND, _NO_WINDOW = 3, 4, 2**31 - 1
_WITH_SINKS = Switch()
_NAME = State[str](__name__, "name")  # on the attention of a layer with sinks


class _Task(NamedTuple):
    layer: str
    call: dict[str, Any]
    handle: Any
    updated: Any  # the event for which the graph waits


_TASKS: dict[int, list[_Task]] = {}  # by the graph's size


@after("runner.load_model")
def notice_sinks(runner: Any) -> None:
    config = runner.compilation_config
    is_gpt_oss = runner.model_config.hf_config.model_type == "gpt_oss"
    if is_gpt_oss and config.cudagraph_mode.has_full_cudagraphs():
        for name, layer in config.static_forward_context.items():
            if hasattr(layer, "impl") and layer.impl.sinks is not None:
                _NAME.set(layer.impl, name)
        _WITH_SINKS.turn_on()


def _of_the_step(step: Any) -> dict[str, Any]:
    return {
        "block_table": step.block_tables,
        "actual_seq_qlen": step.actual_seq_lengths_q,
        "actual_seq_kvlen": step.seq_lens_list,
    }


@wraps(f"{_IMPL}.full_graph_fia", when=_WITH_SINKS)
def capture(
    original: Function, attention: Any, query: Any, key: Any, value: Any, step: Any, output: Any
) -> Any:
    if not (name := _NAME.get(attention)):
        return original(attention, query, key, value, step, output)
    import torch_npu
    from vllm_ascend.utils import weak_ref_tensors as weak  # so that graphs go on sharing memory

    npu, tokens, log_sums = torch_npu.npu, step.actual_seq_lengths_q[-1], query.new_empty(1)
    call = {
        "query": weak(query),
        "key": attention.key_cache.flatten(2),
        "value": attention.value_cache.flatten(2),
        "block_size": attention.key_cache.shape[1],
        "input_layout": "TND",
        "num_query_heads": attention.num_heads,
        "num_key_value_heads": attention.num_kv_heads,
        "softmax_scale": attention.scale,
        "atten_mask": step.attn_mask,
        "sparse_mode": _CAUSAL if attention.sliding_window is None else _BAND,
        "pre_tokens": _NO_WINDOW if attention.sliding_window is None else attention.sliding_window,
        "next_tokens": 0,
        "learnable_sink": attention.sinks,
    }
    workspace = torch_npu._npu_fused_infer_attention_score_v2_get_max_workspace(
        **call, **_of_the_step(step)
    )
    call.update(workspace=weak(workspace), out=weak([output, log_sums]))
    stream, updated = npu.current_stream(), npu.ExternalEvent()
    updated.wait(stream)
    updated.reset(stream)
    npu.graph_task_group_begin(stream)
    torch_npu.npu_fused_infer_attention_score_v2.out(**call, **_of_the_step(step))
    task = _Task(name, call, npu.graph_task_group_end(stream), updated)
    _TASKS.setdefault(tokens, []).append(task)
    return output, tokens


@wraps(f"{_IMPL}.update_graph_params", when=_WITH_SINKS)
def update(original: Function, stream: Any, context: Any, tokens: int, *rest: Any) -> None:
    if context.is_draft_model:  # each layer of gpt-oss itself has sinks
        original(stream, context, tokens, *rest)
        return
    import torch_npu

    npu, attend = torch_npu.npu, torch_npu.npu_fused_infer_attention_score_v2.out
    with npu.stream(stream):
        for task in _TASKS[tokens]:
            npu.graph_task_update_begin(stream, task.handle)
            attend(**task.call, **_of_the_step(context.attn_metadata[task.layer]))
            npu.graph_task_update_end(stream)
            task.updated.record(stream)
