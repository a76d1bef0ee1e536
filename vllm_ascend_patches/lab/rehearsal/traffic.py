"""The requests of a rehearsal, in waves. Those of one wave are sent at once."""

from __future__ import annotations

import math

from vllm_ascend_patches.lab.apart import HANGS_UP
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.traffic.mix import as_taken_by, with_grammar
from vllm_ascend_patches.lab.traffic.vocabulary import WORDS
from vllm_ascend_patches.launch.differences import Differences
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.shrink import mc2_capacity
from vllm_ascend_patches.launch.transfer import LAYERWISE, connector

_LONGEST_PROMPT = 1100  # attention's cost grows with the square
_MOST_AT_ONCE = 16  # per DP rank


def waves(
    launch: Launch, differences: Differences, peer: Launch | None = None
) -> list[list[Request]]:
    alone = [Request(11, 10)]  # the other DP ranks idle
    # They end one by one, so that the ranks' loads differ and a last token decodes alone.
    mixed = [Request(141, 3), Request(1, 4), Request(7, 6), Request(23, 2), Request(61, 5)]
    # The first prompts of all waves start alike, so this one finds a block in the prefix cache.
    longest = Request(_longest_prompt(launch, differences), 2)
    last = [longest, Request(5, 3)]
    room = min(launch.max_model_len, (peer or launch).max_model_len)
    not_plain = [as_taken_by(launch, each) for each in _not_plain()]
    if peer:  # the connector cannot carry these, so the right answer is to reject the request
        lacking = {"prompt_logprobs", *["n"] * (connector(launch) == LAYERWISE)}
        not_plain = [x._replace(is_invalid=bool(lacking & set(x.fields))) for x in not_plain]
    all_waves = (
        alone,
        mixed,
        last,
        _long_step(launch, differences),
        [HANGS_UP] * bool(peer),
        not_plain,
    )
    fitted = [[_within(room, each) for each in wave] for wave in all_waves if wave]
    fitted[-1].append(Request(room + 1, is_invalid=True))
    return fitted


def _not_plain() -> list[Request]:
    """The traffic test in short. It comes last, so that it cannot hide a plain answer."""
    # All limits are named, as a flag may have changed their defaults.
    sampled = {"temperature": 1, "top_k": 20, "top_p": 0.9, "min_p": 0.1, "seed": 1, "n": 2}
    steered = {"logit_bias": {"1": 30}, "frequency_penalty": 2, "stop": [2 * WORDS[1]]}
    return [
        with_grammar("regex", Request(6, 3)),
        Request(9, 2, {"prompt_logprobs": 2, "repetition_penalty": 1.8}),
        Request(4, 2, sampled),
        Request(3, 3, steered),
        Request(5, 3, {"stream": True}, hangs_up_after=1),
    ]


def _within(room: int, request: Request) -> Request:
    new_tokens = max(1, min(request.new_tokens, room // 2))
    prompt_tokens = max(1, min(request.prompt_tokens, room - new_tokens))
    return request._replace(prompt_tokens=prompt_tokens, new_tokens=new_tokens)


def _longest_prompt(launch: Launch, differences: Differences) -> int:
    """Beyond the sliding window, and beyond a step, where that is cheap."""
    step = launch.number("max-num-batched-tokens", 2**20)
    limits = [each + 40 for each in (launch.window, step) if 0 < each < _LONGEST_PROMPT - 40]
    if launch.window >= _LONGEST_PROMPT - 40:
        differences.unchecked.append(f"prompts beyond the sliding window of {launch.window} tokens")
    return max([200, *limits])


def _long_step(launch: Launch, differences: Differences) -> list[Request]:
    """The first prompt may get a step to itself. Meanwhile the others queue up for the next."""
    capacity = mc2_capacity(launch)
    if not launch.expert_parallel or launch.number("max-num-batched-tokens", 2**20) <= capacity:
        return []
    count = min(launch.number("max-num-seqs", _MOST_AT_ONCE), _MOST_AT_ONCE, 3 + capacity // 300)
    tokens = math.ceil((capacity + 256) / max(1, count - 2))
    if tokens > min(_LONGEST_PROMPT, launch.max_model_len - 2):
        differences.unchecked.append(f"steps of over {capacity} tokens")
        return []
    return [Request(tokens + n % 7, 2) for n in range(count * launch.dp)]
