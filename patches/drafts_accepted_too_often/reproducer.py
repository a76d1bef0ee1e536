"""One answer cannot show a distribution, so a probe gives the worker's sampler 2,000 requests."""

import functools
from types import SimpleNamespace
from typing import Any

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.probes import CauseFoundError
from vllm_ascend_patches.plan.installation import is_release

_REQUESTS, _DRAFTS, _PROBABILITY = 2000, 3, 0.3
_MOST_DEVIATION = 0.045  # over four standard deviations


@functools.cache
def count_accepted_drafts(worker: Any) -> None:
    """Each draft is token 0. The last request is greedy, and so must get token 1."""
    import torch
    from vllm.v1.sample import rejection_sampler

    torch.manual_seed(0)
    with torch.device(worker.device):
        temperature = torch.tensor([1.0] * (_REQUESTS - 1) + [0.0])
        drafts = torch.zeros(_REQUESTS * _DRAFTS, dtype=torch.int32)
        ends = torch.arange(1, _REQUESTS + 1) * _DRAFTS
        probs = torch.tensor([_PROBABILITY, 1 - _PROBABILITY]).repeat(len(drafts), 1)
        if is_release(">=0.18"):  # it takes logits
            probs = probs.log()
        bonus = torch.zeros(_REQUESTS, 1, dtype=torch.int32)
    settings: Any = SimpleNamespace(
        all_greedy=False, all_random=False, temperature=temperature, generators={}
    )
    tokens = rejection_sampler.rejection_sample(
        drafts, [_DRAFTS] * _REQUESTS, _DRAFTS, ends, None, probs, bonus, settings
    ).cpu()
    assert tokens[-1].tolist() == [1, -1, -1, -1]
    for place in tokens[:-1, :2].T:
        share = float((place == 0).sum() / (place >= 0).sum())
        if abs(share - _PROBABILITY) > _MOST_DEVIATION * (_REQUESTS / (place >= 0).sum()) ** 0.5:
            raise CauseFoundError(f"a token of probability {_PROBABILITY} comes at {share:.2f}")


_NGRAM = {"method": "ngram", "num_speculative_tokens": _DRAFTS, "prompt_lookup_max": 3}
_BASE = tiny(
    "qwen3",
    dtype="float16",
    requests=[[Request(5, 2)]],
    options={"speculative-config": _NGRAM},
    probe=f"{__name__}:count_accepted_drafts",
    quick=True,
)

CASES = [Case(_BASE, "crash", "probability 0.3 comes at 0.4")]
