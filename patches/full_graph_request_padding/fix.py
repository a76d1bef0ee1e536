"""Upstream: a decode step gets dummy requests, but only on the device, and also without a graph.
Right: the host's lengths have them too. There are none without a graph, or beyond --max-num-seqs.
Fix: make room for upstream's padding, and then complete it or take it off before attention sees it.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import Scoped

_ATTENTION = "vllm_ascend.attention"
_WITH_FULL_GRAPHS = Switch()
_RUNNER = Scoped[Any]()  # while it prepares a step


@after("runner.load_model")
def make_room(runner: Any) -> None:
    if runner.compilation_config.cudagraph_mode.has_full_cudagraphs():
        # A DP rank pads to the tokens of the busiest one, which may prefill.
        most, dtype = max(runner.max_num_tokens, runner.max_num_reqs), runner.seq_lens.cpu.dtype
        runner.query_start_loc = runner._make_buffer(most + 1, dtype=dtype)
        _WITH_FULL_GRAPHS.turn_on()


@wraps("runner._prepare_inputs", when=_WITH_FULL_GRAPHS)
def note_runner(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    with _RUNNER.holding(runner):
        return original(runner, *args, **kwargs)


@wraps(f"{_ATTENTION}.attention_v1:AscendAttentionMetadataBuilder.build", when=_WITH_FULL_GRAPHS)
@wraps(f"{_ATTENTION}.mla_v1:AscendMLAMetadataBuilder.build", when=_WITH_FULL_GRAPHS)
@wraps(f"{_ATTENTION}.sfa_v1:AscendSFAMetadataBuilder.build", when=_WITH_FULL_GRAPHS)
def settle_padding(original: Function, *args: Any, **call: Any) -> Any:
    if runner := _RUNNER.value:
        step, real = call["common_attn_metadata"], runner.input_batch.num_reqs
        if step.num_reqs > real:
            settle = _pad_on_the_host if _fits_a_graph(runner, step) else _keep_only
            settle(step, real)
    return original(*args, **call)


@wraps("runner._build_dummy_attn_metadata", when=_WITH_FULL_GRAPHS)
def limit_idle_requests(original: Function, runner: Any, *args: Any, **call: Any) -> Any:
    """FULL has graphs of more tokens than there can be requests."""
    call["num_reqs"] = requests = min(call["num_reqs"], runner.max_num_reqs)
    call["num_scheduled_tokens"] = call["num_scheduled_tokens"][:requests]
    return original(runner, *args, **call)


def _fits_a_graph(runner: Any, step: Any) -> bool:
    mode, _ = runner.cudagraph_dispatcher.dispatch(
        step.num_input_tokens, uniform_decode=True, has_lora=bool(runner.lora_config)
    )
    return bool(mode.has_full_cudagraphs() and step.num_reqs <= runner.max_num_reqs)


def _pad_on_the_host(step: Any, real: int) -> None:
    """These places hold what an earlier step left, perhaps a prefill."""
    queries = step.max_query_len
    ends = range((real + 1) * queries, step.num_reqs * queries + 1, queries)
    step.query_start_loc_cpu.numpy()[real + 1 :] = ends
    step.seq_lens_cpu.numpy()[real:] = queries


def _keep_only(step: Any, real: int) -> None:
    step.num_reqs = real
    step.query_start_loc = step.query_start_loc[: real + 1]
    step.query_start_loc_cpu = step.query_start_loc_cpu[: real + 1]
    step.seq_lens, step.seq_lens_cpu = step.seq_lens[:real], step.seq_lens_cpu[:real]
    step.block_table_tensor = step.block_table_tensor[:real]
