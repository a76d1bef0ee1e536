"""Under sampling, the tokens that the rejection sampler emits have the model's distribution."""

import functools
from dataclasses import replace

import pytest
import torch

from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.runner import run
from vllm_ascend_patches.lab.sweep.modes import WORDS
from vllm_ascend_patches.plan.installation import is_release

pytestmark = pytest.mark.slow
PROBABILITIES = torch.tensor([0.4, 0.3, 0.17, 0.08, 0.05])  # at every place
DRAFTS = [0, 1, 0]
COPIES = 300
# temperature (-1 is greedy), top_k, top_p, whether seeded, drafts; and what each token should get
KINDS = {
    (1.0, 5, 1.0, False, 3): PROBABILITIES,
    (0.5, 5, 1.0, True, 3): PROBABILITIES**2,
    (1.0, 2, 1.0, False, 2): PROBABILITIES * torch.tensor([1, 1, 0, 0, 0]),
    (1.0, 4, 0.8, True, 1): PROBABILITIES * torch.tensor([1, 1, 1, 0, 0]),
    (-1.0, 5, 1.0, False, 2): torch.tensor([1.0, 0, 0, 0, 0]),
}
MOST_DEVIATIONS = 4.5  # a right sampler passes that once in some 3,000 seeds


@functools.cache  # a probe is called again after the requests
def sample(worker):
    """One mixed batch, through the worker's own sampler."""
    from vllm.v1.spec_decode.metadata import SpecDecodeMetadata

    runner, device = worker.model_runner, worker.device
    temperature, top_k, top_p, is_seeded, counts = zip(*list(KINDS) * COPIES)
    torch.manual_seed(0)
    settings = replace(
        runner.input_batch.sampling_metadata,
        all_greedy=False,
        all_random=False,
        temperature=torch.tensor(temperature, device=device),
        top_k=torch.tensor(top_k, dtype=torch.int32, device=device),
        top_p=torch.tensor(top_p, device=device),
        generators={
            row: torch.Generator(device).manual_seed(row)
            for row in range(len(counts))
            if is_seeded[row]
        },
    )
    step = SpecDecodeMetadata.make_dummy([DRAFTS[:count] for count in counts], device)
    logits = PROBABILITIES.log().repeat(sum(counts), 1).to(device, torch.bfloat16)
    bonus = torch.zeros(len(counts), 1, dtype=torch.int32, device=device)
    sampler = runner.rejection_sampler  # the lab watches its instance, so call its class
    if is_release(">=0.13"):  # it samples the bonus itself, and takes 0 for greedy
        settings.temperature.clamp_(min=0)
        return (
            type(sampler).forward(sampler, step, None, logits, settings).sampled_token_ids.tolist()
        )
    return type(sampler).forward(sampler, step, None, logits, bonus, settings).tolist()


def deviations(selection):
    """For each kind and place: the largest gap of a token's count, in standard deviations."""
    engine = tiny("qwen3", requests=[[Request(5, 1)]], probe=f"{__name__}:sample", quick=True)
    outcome = run(WORDS["3-drafts"](WORDS["ngram"](engine)), selection)
    assert outcome.verdict == "right", outcome.detail
    rows = torch.tensor(outcome.workers[0]["probe"]).view(COPIES, len(KINDS), -1)
    gaps = {}
    for number, (kind, weights) in enumerate(KINDS.items()):
        tokens, expected = rows[:, number], weights / weights.sum()
        for place in range(kind[-1]):
            emitted = tokens[:, place][tokens[:, place] >= 0]
            gap = emitted.bincount(minlength=len(expected)) - len(emitted) * expected
            spread = (len(emitted) * expected * (1 - expected)).sqrt().clamp(min=1e-6)
            gaps[kind, place] = float((gap.abs() / spread).max())
            tokens = tokens[tokens[:, place] == DRAFTS[place]]
            assert (tokens[:, place + 1] >= 0).all()  # an accepted draft has a token behind it
    return gaps


def test_each_place_has_the_models_distribution():
    gaps = deviations("default")
    assert max(gaps.values()) < MOST_DEVIATIONS, gaps


@pytest.mark.parametrize(
    "selection",
    [
        pytest.param("-draft-never-sampled", marks=pytest.mark.releases("<0.10")),
        pytest.param("-drafts-accepted-too-often", marks=pytest.mark.releases(">=0.13")),
    ],
)
def test_a_biased_sampler_is_found_out(selection):
    assert max(deviations(selection).values()) > 2 * MOST_DEVIATIONS
