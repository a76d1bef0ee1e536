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
  - {models: [dbrx], releases: ["0.10.1", "0.10.1.1", "0.10.2", "0.12.0"]}
upstream: []
variants:
  - releases: ["0.9.2", "0.10.0"]
    fix: fix_0_9_2.py
    wraps:
      - vllm.model_executor.models.dbrx:DbrxExperts.weight_loader
    witnesses:
      - vllm.model_executor.models.dbrx:DbrxExperts.__init__
      - vllm_ascend.ops.common_fused_moe:forward_oot
  - releases: ["0.10.1", "0.10.1.1", "0.10.2", "0.12.0"]
    fix: fix_0_10_1.py
    wraps:
      - vllm.model_executor.models.dbrx:DbrxExperts.weight_loader
      - vllm.model_executor.models.dbrx:DbrxMoE.__init__
    witnesses:
      - vllm.model_executor.models.dbrx:DbrxExperts.__init__
      - vllm_ascend.utils:register_ascend_customop
expires:
  no_upstream_fix: true
