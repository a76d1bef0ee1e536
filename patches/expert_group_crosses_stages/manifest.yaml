id: expert-group-crosses-stages
summary: Keeps vllm-ascend's own expert group within one pipeline stage.
symptom: >
  With pipeline and expert parallelism the server hangs in its first step on MC2. On vLLM 0.9.2
  DeepSeek stops at start-up instead, as it does from 16 DP ranks on without expert parallelism.
cause: >
  vllm-ascend groups consecutive ranks, but vLLM numbers them by DP rank, then stage, then TP rank.
  0.9.2rc1 puts all stages, and even without expert parallelism all DP ranks, into one group.
severity: hang
evidence: reproduced
trigger:
  - {releases: "<0.10", traits: [custom-layer], expert_parallel: true, min_pp: 2}
  - {releases: "<0.10", traits: [custom-layer], expert_parallel: false, min_dp: 16}
  - {expert_parallel: true, min_pp: 2, min_dp: 2, min_ranks: 16}
  - {releases: ">=0.10.2,<0.12", soc: a3, without: [custom-layer], expert_parallel: true, min_pp: 2,
     min_dp: 2}
  - {releases: ">=0.11", soc: a3, expert_parallel: true, min_pp: 2, min_dp: 2}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/1681
  - https://github.com/vllm-project/vllm-ascend/pull/7291
requires: [pipeline-empty-step, pipeline-reply-race]
witnesses:
  - releases: "<0.10"
    symbols:
      - vllm_ascend.distributed.parallel_state:init_ascend_model_parallel
  - releases: ">=0.10"
    symbols:
      - vllm.distributed.parallel_state:initialize_model_parallel
expires:
  release: "0.18.0rc1"
