id: dp-tp1-result-unset
summary: Returns the experts' result when DeepSeek runs with DP, TP 1 and expert parallelism.
symptom: >
  The server stops at start-up: UnboundLocalError: cannot access local variable
  'final_hidden_states'.
cause: >
  After all-to-all or MC2, AscendFusedMoE.forward takes its branch for data parallelism, which has
  no case for them.
severity: crash
evidence: reproduced
trigger:
  - {traits: [custom-layer], expert_parallel: true, min_dp: 2, max_tp: 1}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2020
variants:
  - releases: ["0.9.2"]
    fix: fix.py
    wraps:
      - vllm_ascend.ops.fused_moe:AscendFusedMoE.__init__
    witnesses:
      - vllm_ascend.ops.fused_moe:AscendFusedMoE.forward
      - vllm_ascend.utils:get_fused_moe_state
expires:
  release: "0.10.0rc1"
  sources: ["0.10.0", "0.10.1", "0.10.1.1", "0.10.2", "0.12.0"]
