id: dbrx-experts
summary: Gives DBRX Ascend's MoE layer, and each rank its own part of the experts.
symptom: >
  DBRX stops at start-up: AttributeError: ... 'moe_comm_method', or ... 'topk_softmax'. On vLLM
  0.9.2 and 0.10.0 it starts, and with data parallelism answers with garbage.
cause: >
  DBRX's experts derive from vLLM's layer, and vllm-ascend swaps that in by its name alone. Their
  loader cuts by the TP rank, although the experts are cut over DP x TP.
severity: crash
evidence: reproduced
trigger:
  - {models: [dbrx], min_dp: 2}
  - {models: [dbrx], releases: ">=0.10.1"}
upstream: []
requires: [dp-token-exchange, kv-cache-by-layer-name]
witnesses:
  - vllm.model_executor.models.dbrx:DbrxExperts.__init__
  - releases: "<0.10.1"
    symbols:
      - vllm_ascend.ops.common_fused_moe:forward_oot
  - releases: ">=0.10.1"
    symbols:
      - vllm_ascend.utils:register_ascend_customop
      - vllm.model_executor.custom_op:CustomOp.__new__
expires:
  release: "0.35.0rc1"  # it may not be the first
