"""Upstream: with a head that is cut over DP ranks, the exchange of logits is missing or misfits.
Right: exactly the heads that are cut so exchange, with as many rows and calls on every rank.
Fix: choose by the head's own weight, and before 0.12 pad to the most rows that a step can have.
"""

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, replaces, wraps
from vllm_ascend_patches.runtime.state import Scoped

_VLLMS = "vllm.model_executor.layers.logits_processor:LogitsProcessor"
_ASCENDS = "vllm_ascend.ops.vocab_parallel_embedding:AscendLogitsProcessor"

_NEEDED = Switch()
_MOST_ROWS = Scoped[int]()  # during a step
_IDLE_EXCHANGES = Scoped[list[None]]()  # those of an idle step so far


@before("runner.load_model", releases="<0.10.2")
def notice_any_launch(runner: Any) -> None:
    """Here vLLM takes no other class for its logits, so upstream's exchange never runs."""
    _turn_on_if(True)


@before("runner.load_model", releases=">=0.10.2,<0.12")
def notice_drafts(runner: Any) -> None:
    _turn_on_if(runner.speculative_config)


@before("runner.load_model", releases=">=0.12")
def notice_tensor_parallelism(runner: Any) -> None:
    """A tied head is cut over the TP ranks, as the embedding is."""
    _turn_on_if(runner.parallel_config.tensor_parallel_size > 1)


def _turn_on_if(condition: object) -> None:
    from vllm_ascend.utils import lmhead_tp_enable

    if condition and lmhead_tp_enable():
        _NEEDED.turn_on()


@replaces(f"{_VLLMS}._get_logits", releases="<0.10.2", when=_NEEDED)
@replaces(f"{_ASCENDS}._get_logits", releases=">=0.10.2", when=_NEEDED)
def score(processor: Any, states: torch.Tensor, head: Any, bias: Any = None) -> Any:
    from vllm_ascend.distributed.parallel_state import get_lmhead_tp_group
    from vllm_ascend.ops.vocab_parallel_embedding import AscendLogitsProcessor

    owner = head.weight.weight_loader.__self__  # the embedding, if the head is tied to it
    if owner.comm_group is not get_lmhead_tp_group():
        return AscendLogitsProcessor._get_logits_normal(processor, states, head, bias)
    if (earlier := _IDLE_EXCHANGES.value) is not None:
        if earlier:  # it stands in for the drafter, whose head is whole on each rank
            return None
        earlier.append(None)
    rows = len(states)
    if rows < (most := _MOST_ROWS.value or 0):
        states = torch.nn.functional.pad(states, (0, 0, 0, most - rows))
    return AscendLogitsProcessor._get_logits_lmheadtp(processor, states, head, bias)[:rows]


@wraps("runner.execute_model", releases="<0.12", when=_NEEDED)
def run_busy_step(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    with _MOST_ROWS.holding(_most_rows(runner)):
        return original(runner, *args, **kwargs)


@wraps("runner._dummy_run", releases="<0.12", when=_NEEDED)
def run_idle_step(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    with _MOST_ROWS.holding(_most_rows(runner)), _IDLE_EXCHANGES.holding([]):
        return original(runner, *args, **kwargs)


@wraps("runner._prepare_inputs", releases="<0.12", when=_NEEDED)
def keep_the_drafts_rows(original: Function, *args: Any, **kwargs: Any) -> Any:
    """Beside a prefill, upstream cuts them to one for each request that the batch could hold."""
    *first, rows, drafts, tokens, embeddings, intermediate = original(*args, **kwargs)
    rows = rows if drafts is None else drafts.logits_indices
    return *first, rows, drafts, tokens, embeddings, intermediate


def _most_rows(runner: Any) -> int:
    speculation = runner.speculative_config
    drafts = speculation.num_speculative_tokens if speculation else 0
    graphs = runner.aclgraph_batch_sizes if runner.use_aclgraph else ()
    rows = runner.max_num_reqs * (1 + drafts)
    return int(min((size for size in graphs if size >= rows), default=rows))
