"""Prints the tokens of one seeded batch of drafts: from upstream's torch code, then its kernels."""

import importlib
import json
from types import SimpleNamespace

import torch

import vllm_ascend_patches

REQUESTS, DRAFTS = 600, 3
PROBABILITIES = [0.3, 0.6, 0.1]  # at every place. Each draft is token 0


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
    importlib.import_module("vllm_ascend.ops.triton.triton_utils").init_device_properties_triton()
    sampler = importlib.import_module("vllm_ascend.sample.rejection_sampler")
    vllm_ascend_patches.apply()
    torch.set_default_device("npu")
    sampler.HAS_TRITON = False
    in_torch = sample(sampler)
    sampler.HAS_TRITON = True
    print(json.dumps([in_torch, sample(sampler)]))
