id: drafts-accepted-too-often
summary: Keeps the model's distribution when three or more drafts are checked under sampling.
symptom: >
  With num_speculative_tokens of 3 or more and a temperature over 0, answers lean to the drafter's
  tokens. A token of probability 0.30 comes at about 0.45.
cause: >
  From three drafts on, the sampler accepts up to the last place where the product of the
  probabilities is at least the product of the random numbers. Such a product is not uniform.
severity: wrong-output
evidence: reproduced
trigger:
  - {traits: [several-drafts], requests: [sampling], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/7603
  - https://github.com/vllm-project/vllm-ascend/pull/7808
witnesses:
  # The fix calls these. Those in Triton take the same arguments for any number of drafts.
  - vllm_ascend.sample.rejection_sampler:rejection_greedy_sample_pytorch
  - vllm_ascend.sample.rejection_sampler:rejection_random_sample_pytorch
  - vllm_ascend.sample.rejection_sampler:sample_recovered_tokens
  - vllm_ascend.ops.triton.reject_sample:rejection_greedy_sample_with_triton
  - vllm_ascend.ops.triton.reject_sample:rejection_random_sample_kernel
since: "0.13.0rc1"
expires:
  release: "0.18.0rc1"
