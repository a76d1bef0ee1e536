id: mc2-over-a2-limits
summary: Keeps steps that are over A2's documented limits off MC2.
symptom: >
  On A2 with 16 or more expert-parallel ranks, npu_moe_distribute_dispatch may fail for a step of
  257 to 512 tokens per rank, or for a model with over 24 experts per rank.
cause: >
  The choice of MoE communication method goes by A3's limit on tokens, and by none on experts.
severity: crash
evidence: contract
trigger:
  - {soc: a2, expert_parallel: true, min_ranks: 16, without: [custom-layer], traits:
     [over-24-experts-a-rank]}
  - {releases: "<0.11", soc: a2, expert_parallel: true, min_ranks: 16,
     without: [custom-layer], traits: [long-batches]}
  - {releases: ">=0.11", soc: a2, expert_parallel: true, min_ranks: 16, max_tp: 1,
     traits: [long-batches]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3411
  - https://github.com/vllm-project/vllm-ascend/pull/7364
witnesses:
  - releases: "<0.11"
    symbols:
      - runner._select_moe_comm_method
  - releases: ">=0.11"
    symbols:
      - runner.profile_run
since: "0.10.1rc1"
expires:
  release: "0.18.0rc1"
