"""The traffic test's checks can fail, and a sample of it still passes."""

from dataclasses import replace

import pytest
import torch

from vllm_ascend_patches.lab import reference
from vllm_ascend_patches.lab.checkpoints import checkpoint_for
from vllm_ascend_patches.lab.experiment import Request, served, tiny
from vllm_ascend_patches.lab.runner import run
from vllm_ascend_patches.lab.traffic.cases import cases
from vllm_ascend_patches.lab.traffic.checks import check
from vllm_ascend_patches.lab.traffic.client import Choice, Reply
from vllm_ascend_patches.lab.traffic.mix import with_grammar
from vllm_ascend_patches.lab.traffic.vocabulary import WORDS
from vllm_ascend_patches.plan.installation import nearest_release

PLAIN = Request(120, 8, {"prompt_logprobs": 5})
PROMPT = PLAIN.prompt(seed=1)


@pytest.fixture(scope="module")
def folder():
    return checkpoint_for(tiny("qwen3").launch)[1]


@pytest.fixture(scope="module")
def greedy(folder):
    """What transformers answers."""
    tokens = reference.greedy(folder, PROMPT, PLAIN.new_tokens)
    rows = reference.logits(folder, [PROMPT + tokens])[0].log_softmax(-1)
    tops = [
        {each: float(row[each]) for each in [token, *row.topk(5).indices.tolist()]}
        for token, row in zip((PROMPT + tokens)[1:], rows)
    ]
    text = "".join(WORDS[token] for token in tokens)
    return Choice(text, tokens, tops[len(PROMPT) - 1 :], tops[: len(PROMPT) - 1], "length")


def problems(folder, request, choice):
    return " ".join(check(folder, [Reply(request, PROMPT, [choice])], tolerance=0.02).problems)


@pytest.mark.once
def test_a_right_answer_passes(folder, greedy):
    assert not problems(folder, PLAIN, greedy)
    assert not problems(folder, PLAIN.asking(temperature=1, top_k=2, top_p=0.5), greedy)


@pytest.mark.once
def test_a_server_that_ignores_a_field_is_found_out(folder, greedy):
    third = greedy.tokens[2]
    for request, said in [
        (with_grammar("schema", PLAIN), "broke its grammar"),
        (PLAIN.asking(repetition_penalty=1.8), "could not get"),
        (PLAIN.asking(frequency_penalty=-2), "could not get"),
        (PLAIN.asking(presence_penalty=-2), "could not get"),
        (PLAIN.asking(logit_bias={str(third): -5}), "could not get"),
        (PLAIN.asking(allowed_token_ids=greedy.tokens[:2]), "could not get"),
        (PLAIN.asking(min_tokens=5, stop_token_ids=[third]), "could not get"),
        (PLAIN.asking(temperature=1, seed=3), "could not get"),
        (PLAIN.asking(stop_token_ids=[third]), "ended as"),
        (PLAIN.asking(stop=[WORDS[third]]), "ended as"),
        (PLAIN._replace(new_tokens=9), "ended as"),
        (PLAIN.asking(n=2), "got 1 answers"),
        (PLAIN.asking(logprobs=20), "of tokens"),
        (PLAIN._replace(is_invalid=True), "was accepted"),
    ]:
        assert said in problems(folder, request, greedy), request.fields


@pytest.mark.once
@pytest.mark.parametrize("limit", [{"top_k": 20}, {"top_p": 0.6}, {"min_p": 0.4}])
def test_an_unlikely_token_is_beyond_each_limit(folder, limit):
    token = int(reference.logits(folder, [PROMPT])[0][-1].argmin())
    choice = Choice(WORDS[token], [token], finish_reason="length")
    request = Request(len(PROMPT), 1, {"temperature": 1, "logprobs": None})
    assert not problems(folder, request, choice)
    assert "could not get" in problems(folder, request.asking(**limit), choice)


@pytest.mark.once
def test_a_damaged_answer_is_found_out(folder, greedy):
    rows = greedy.prompt_likeliest
    for changes, said in [
        ({"prompt_likeliest": rows * 2}, "238 log-probabilities"),
        ({"prompt_likeliest": [*rows[:-1], {0: 0.0}]}, "of tokens [0]"),
        ({"likeliest": [dict.fromkeys(top, torch.nan) for top in greedy.likeliest]}, "off by inf"),
        ({"text": greedy.text[:-1]}, "ended as"),
    ]:
        assert said in problems(folder, PLAIN, replace(greedy, **changes))


@pytest.mark.releases("==0.10.2")
def test_a_request_that_kills_the_server_hides_no_wrong_answer():
    waves = [[Request(9)], [with_grammar("regex", Request(9))]]
    wrong = run(served("glm4_moe", waves, tp=2, expert_parallel=True, soc="a3"), "none")
    assert "WAITING_FOR_FSM" in wrong.log
    assert (wrong.verdict, wrong.plain_is_right) == ("wrong-output", False)
    killed = run(served("qwen3", waves), "none")
    assert (killed.verdict, killed.plain_is_right) == ("crash", True)
    assert killed.detail.startswith("after 1 right answers, at requests of other kinds (grammar)")


@pytest.mark.slow
def test_a_wave_of_the_traffic():
    case = cases(nearest_release().name)[2]
    outcome = run(replace(case, requests=case.requests[:1]), "default")
    assert outcome.verdict == "right", outcome.detail
