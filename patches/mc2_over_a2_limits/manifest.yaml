id: mc2-over-a2-limits
summary: Keeps steps that are over A2's documented limits off MC2.
symptom: >
  On A2 with 16 or more expert-parallel ranks, npu_moe_distribute_dispatch may fail for a step of
  257 to 512 tokens a rank, or for a model with over 24 experts a rank.
cause: >
  The choice of exchange goes by A3's limit on tokens, and by none on experts.
severity: crash
evidence: contract
trigger:
  - {soc: a2, expert_parallel: true, min_ranks: 16, without: [custom-layer], traits:
     [over-24-experts-a-rank]}
  - {releases: ["0.10.1", "0.10.1.1", "0.10.2"], soc: a2, expert_parallel: true, min_ranks: 16,
     without: [custom-layer], traits: [long-batches]}
  - {releases: ["0.12.0"], soc: a2, expert_parallel: true, min_ranks: 16, max_tp: 1,
     traits: [long-batches]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3411
  - https://github.com/vllm-project/vllm-ascend/pull/7364
variants:
  - releases: ["0.10.1", "0.10.1.1", "0.10.2"]
    fix: fix_0_10_1.py
    wraps:
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner.load_model
    witnesses:
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner._select_moe_comm_method
  - releases: ["0.12.0"]
    fix: fix_0_12_0.py
    wraps:
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner.load_model
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner._select_moe_comm_method
    witnesses:
      - vllm_ascend.ascend_forward_context:get_mc2_tokens_capacity
since: "0.10.1rc1"
expires:
  release: "0.18.0rc1"
