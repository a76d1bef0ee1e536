"""Of four likely tokens, top_p leaves about two. The first request has no top_k."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served

# The small tokenizer knows no other tokens.
_ANY = Request(5, 20).asking(temperature=1.5, logprobs=None, allowed_token_ids=[*range(1, 200)])
_LIMITED = [_ANY.asking(top_k=4, top_p=0.4, seed=seed) for seed in range(3)]

CASES = [Case(served("qwen3", [[_ANY, *_LIMITED]], config={"vocab_size": 1152}, quick=True))]
