"""Upstream: only the token behind a request's drafts goes through the whole sampler.
Right: each token is sampled as it would be without drafts, and has its log-probabilities.
Fix: where a request needs that, sample at each draft's place. Keep the drafts that come out.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from vllm_ascend_patches.patches.drafts_ignore_sampling import min_tokens
from vllm_ascend_patches.runtime.hooks import Function, Switch, after, before, wraps
from vllm_ascend_patches.runtime.state import State

_NO_TOKEN = -1


class _Drafts(NamedTuple):
    tokens: Tensor  # by request and place
    acceptable: Tensor  # by request: so many of them


_WITH_DRAFTS = Switch()
_MISTYPED = Switch()
_DRAFTS = State[_Drafts](__name__, "drafts")  # on the sampler, for one step


@after("vllm.v1.core.sched.scheduler:Scheduler.__init__")
@before("runner.load_model")
def notice_drafts(owner: Any) -> None:
    if owner.vllm_config.speculative_config:
        _WITH_DRAFTS.turn_on()


@before("runner.profile_run", releases="==0.12.0", when=_WITH_DRAFTS)
def notice_type(runner: Any) -> None:
    """The rejection sampler gives its operator top_p in bf16. That must be the logits' type."""
    if runner.dtype != torch.bfloat16:
        _MISTYPED.turn_on()


@before("runner.initialize_kv_cache", releases=">=0.12,<0.18", when=_WITH_DRAFTS)
def add_logits_processors(runner: Any) -> None:
    """With drafts, vLLM leaves out those for logit_bias, min_p and min_tokens."""
    from vllm.v1.sample.logits_processor import BUILTIN_LOGITS_PROCESSORS, LogitsProcessors

    runner.input_batch.logitsprocs = LogitsProcessors(
        build(runner.vllm_config, runner.device, runner.pin_memory)
        for build in BUILTIN_LOGITS_PROCESSORS
    )


@wraps("runner._calc_spec_decode_metadata", releases=">=0.13", when=_WITH_DRAFTS)
def choose_rows_by_name(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    return choose_rows(partial(original, **kwargs), runner, *args)


@wraps("runner._calc_spec_decode_metadata", releases="<0.13", when=_WITH_DRAFTS)
def choose_rows(original: Function, runner: Any, counts: Any, *args: Any) -> Any:
    """The sampler gets the logits by place and request. A short request repeats its last row."""
    step = original(runner, counts, *args)
    requests = [runner.requests[name] for name in runner.input_batch.req_ids]
    is_needed = any(count and _needs_sampler(each) for each, count in zip(requests, counts))
    if not (is_needed or _top_p_is_mistyped(runner.input_batch)):
        return step

    def on_device(values: Any) -> Tensor:
        return torch.tensor(values, dtype=torch.int64).to(runner.device, non_blocking=True)

    places = np.arange(counts.max() + 1)[:, None]
    first_draft = counts.cumsum() - counts
    first_row = first_draft + np.arange(len(counts))
    step.bonus_logits_indices = on_device(first_row + np.minimum(places, counts))
    drafts = np.minimum(first_draft + places[:-1], counts.sum() - 1).T
    acceptable = list(map(_acceptable, requests, counts.tolist()))
    _DRAFTS.set(
        runner.sampler, _Drafts(step.draft_token_ids[on_device(drafts)], on_device(acceptable))
    )
    return step


def _needs_sampler(request: Any) -> bool:
    """The rejection sampler knows the temperature, top_k and top_p."""
    asked = request.sampling_params
    return bool(
        asked.logprobs is not None
        or request.generator is not None
        or (asked.frequency_penalty or asked.presence_penalty or asked.repetition_penalty != 1)
        or (asked.logit_bias or asked.min_p or asked.allowed_token_ids or asked.bad_words_token_ids)
        or asked.min_tokens > len(request.output_token_ids)
    )


def _top_p_is_mistyped(batch: Any) -> bool:
    return _MISTYPED.is_on and not (batch.all_greedy or batch.no_top_k or batch.no_top_p)


def _acceptable(request: Any, drafts: int) -> int:
    """min_tokens bans the stop tokens for a whole step, so the step must end where the ban does."""
    banned: int = request.sampling_params.min_tokens - len(request.output_token_ids)
    return min(drafts, banned - 1) if banned > 0 else drafts


@wraps("vllm.v1.sample.sampler:Sampler.forward", releases="<0.18", when=_WITH_DRAFTS)
def sample_each_place(
    original: Function, sampler: Any, logits: Tensor, sampling_metadata: Any, **kwargs: Any
) -> Any:
    drafts = _DRAFTS.get(sampler)
    if drafts is None:
        return original(sampler, logits, sampling_metadata, **kwargs)
    _DRAFTS.set(sampler, None)
    generators = sampling_metadata.generators
    outputs, offsets = [], []
    for rows, settings in zip(logits, _settings_by_place(sampling_metadata, drafts.tokens)):
        outputs.append(original(sampler, rows, settings))
        offsets.append({row: each.get_offset() for row, each in generators.items()})

    tokens = torch.cat([each.sampled_token_ids for each in outputs], dim=1)
    misses = (tokens[:, :-1] != drafts.tokens).int().cumsum(1)
    accepted = torch.minimum((misses == 0).sum(1), drafts.acceptable)
    if generators:  # a seed's next draw follows that of its last kept token
        last_places = accepted.tolist()
        for row, generator in generators.items():
            generator.set_offset(offsets[last_places[row]][row])
    is_dropped = torch.arange(len(outputs), device=tokens.device) > accepted[:, None]
    return replace(
        outputs[0],
        sampled_token_ids=tokens.masked_fill(is_dropped, _NO_TOKEN),
        logprobs_tensors=_by_request([each.logprobs_tensors for each in outputs]),
    )


def _settings_by_place(settings: Any, drafts: Tensor) -> list[Any]:
    """Penalties and bad words look at the earlier tokens, to which the earlier drafts belong."""
    places = range(drafts.shape[1] + 1)
    if settings.no_penalties and not settings.bad_words_token_ids:
        return [settings for _ in places]
    requests = list(zip(settings.output_token_ids, drafts.tolist()))
    return [
        replace(settings, output_token_ids=[kept + own[:place] for kept, own in requests])
        for place in places
    ]


def _by_request(by_place: Sequence[Any]) -> Any:
    """A request's entry, which upstream takes for one token's, has those of all its places."""
    first = by_place[0]
    return first and first._make(torch.stack(parts, dim=1) for parts in zip(*by_place))


class _Logprobs(NamedTuple):
    """The tensors in a sampler's log-probabilities."""

    tokens: Tensor
    values: Tensor
    ranks: Tensor


@wraps("runner._sample", releases=">=0.23", when=_WITH_DRAFTS)
def recount_and_sample(original: Function, runner: Any, logits: Tensor, step: Any) -> Any:
    if runner.use_async_spec_decode:
        counts = step.num_draft_tokens if step else [0] * runner.input_batch.num_reqs
        allowed = min_tokens.recount(runner, counts)
        if drafts := _DRAFTS.get(runner.sampler):
            exact = torch.tensor(allowed).to(runner.device, non_blocking=True)
            _DRAFTS.set(runner.sampler, drafts._replace(acceptable=exact))
    return sample_in_the_runner(original, runner, logits, step)


@wraps("runner._sample", releases="==0.18.0", when=_WITH_DRAFTS)
def sample_in_the_runner(original: Function, runner: Any, logits: Tensor, step: Any) -> Any:
    """This rejection sampler knows no seed and, under async scheduling, no drafts in penalties."""
    from vllm.v1.outputs import LogprobsTensors

    if _DRAFTS.get(runner.sampler) is None:
        return original(runner, logits, step)

    def sample(sampler: Any, rows: Tensor, settings: Any) -> Any:
        output = sampler(rows, settings)
        found = output.logprobs_tensors
        return replace(output, logprobs_tensors=found and _Logprobs(*found[:3]))

    batch, by_place = runner.input_batch, logits[step.bonus_logits_indices]
    batch.update_async_output_token_ids()
    output = sample_each_place(sample, runner.sampler, by_place, batch.sampling_metadata)
    if found := output.logprobs_tensors:  # the runner takes one row for each place
        output.logprobs_tensors = LogprobsTensors(*(part.flatten(0, 1) for part in found))
    return output


@wraps(
    "vllm.v1.sample.rejection_sampler:RejectionSampler.forward",
    releases=">=0.13,<0.18",
    when=_WITH_DRAFTS,
)
def sample_instead(
    original: Function, rejecter: Any, step: Any, probs: Any, logits: Tensor, settings: Any
) -> Any:
    """This one knows penalties and log-probabilities, but no logits processor and no seed."""
    if step.bonus_logits_indices.dim() > 1:
        return rejecter.sampler(logits[step.bonus_logits_indices], settings)
    if not settings.output_token_ids:  # for allowed_token_ids, it counts the requests by these
        settings = replace(settings, output_token_ids=[[] for _ in step.num_draft_tokens])
    return original(rejecter, step, probs, logits, settings)


@wraps(
    "vllm_ascend.sample.rejection_sampler:AscendRejectionSampler.forward",
    releases="<0.13",
    when=_WITH_DRAFTS,
)
def reject_once(
    original: Function, sampler: Any, step: Any, probs: Any, logits: Any, sampled: Tensor, rest: Any
) -> Any:
    if step.bonus_logits_indices.dim() > 1:
        return sampled
    return original(sampler, step, probs, logits, sampled, rest)


@wraps(
    "vllm.v1.core.sched.scheduler:Scheduler.update_from_output", releases="<0.12", when=_WITH_DRAFTS
)
def unpack_entries(original: Function, scheduler: Any, step: Any, output: Any) -> Any:
    by_client = original(scheduler, step, output)
    if output.logprobs and isinstance(output.logprobs.sampled_token_ranks[0], list):
        for news in (each for client in by_client.values() for each in client.outputs):
            if entry := news.new_logprobs:
                count = len(news.new_token_ids)
                news.new_logprobs = entry._make(part[0][:count] for part in entry)
    return by_client


@wraps("vllm.v1.outputs:LogprobsLists.slice_request", releases=">=0.12,<0.18", when=_WITH_DRAFTS)
def unpack_entry(original: Function, entries: Any, row: int, count: int) -> Any:
    if entries.logprobs.ndim == 2:
        return original(entries, row, count)
    return type(entries)(*(part[row, :count] for part in entries[:3]))
