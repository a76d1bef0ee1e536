"""Runs upstream's Triton kernels for draft sampling in Triton's interpreter. Takes Triton's folder.

It prints the tokens of one seeded batch: first from the torch code, and then from the kernels.
"""

import importlib
import json
import os
import sys
from types import SimpleNamespace

import torch

import vllm_ascend_patches

REQUESTS, DRAFTS = 600, 3
PROBABILITIES = [0.3, 0.6, 0.1]  # at every place. Each draft is token 0


def bring_in_triton(folder):
    """Only now, so that vLLM and the rest of vllm-ascend stay on their torch code."""
    from vllm import triton_utils

    os.environ["TRITON_INTERPRET"] = "1"
    sys.path.append(folder)
    triton = importlib.import_module("triton")
    language = importlib.import_module("triton.language")

    def get_element(block, index):
        """Ascend adds this function to the language."""
        is_it = language.arange(0, block.shape[0]) == index[0]
        if block.dtype == language.int1:
            return language.sum(language.where(is_it & block, 1, 0), 0) != 0
        return language.sum(language.where(is_it, block, 0), 0)

    language.get_element = get_element
    triton_utils.triton, triton_utils.tl = triton, language
    importlib.import_module("vllm_ascend.ops.triton.triton_utils")._NUM_VECTORCORE = 40


def sample(sampler):
    """Every tenth request is greedy, and every seventh has one draft less."""
    torch.manual_seed(0)
    counts = [DRAFTS - (n % 7 == 0) for n in range(REQUESTS)]
    temperature = torch.tensor([float(n % 10 > 0) for n in range(REQUESTS)])
    return sampler.rejection_sample(
        torch.zeros(sum(counts), dtype=torch.int32),
        counts,
        DRAFTS,
        torch.tensor(counts).cumsum(0),
        None,
        torch.tensor(PROBABILITIES).repeat(sum(counts), 1),
        torch.full((REQUESTS, 1), 2, dtype=torch.int32),
        SimpleNamespace(all_greedy=False, all_random=False, temperature=temperature, generators={}),
    ).tolist()


if __name__ == "__main__":
    importlib.import_module("vllm_ascend.worker.worker")
    for name in ("vllm_ascend.ops.triton.reject_sample", "vllm_ascend.sample.rejection_sampler"):
        sys.modules.pop(name, None)
    bring_in_triton(sys.argv[1])
    sampler = importlib.import_module("vllm_ascend.sample.rejection_sampler")
    vllm_ascend_patches.apply()
    in_torch = sample(sampler)
    sampler.HAS_TRITON = True
    print(json.dumps([in_torch, sample(sampler)]))
