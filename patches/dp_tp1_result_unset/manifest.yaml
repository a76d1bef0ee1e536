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
witnesses:
  - vllm_ascend.utils:get_fused_moe_state
  - float_method.apply
  - w8a8_method.apply
  - runner._process_reqs
  - runner._dummy_run
expires:
  release: "0.10.0rc1"
