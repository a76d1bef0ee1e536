id: eplb-unfused-scales
summary: Gives each W8A8 expert its own scales where the fused expert operator is switched off.
symptom: >
  With dynamic EPLB or map recording, and fusion_ops_gmmswigluquant false, the first forward pass
  hands an operator scales that do not fit its weights. A device may refuse them or return garbage.
cause: >
  Dynamic EPLB keeps one tensor per expert, and the unfused path takes such a list for one stacked
  tensor: under MC2 it passes only the first expert's scales, and otherwise it casts only those.
severity: crash
evidence: reproduced
trigger:
  - {eplb: [dynamic, record], quantized: true, traits: [unfused-experts]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/13414
requires: [eplb-all-gather-placement, eplb-layer-queued-twice]
witnesses:
  - expert_mlp:unified_apply_mlp
  - w8a8_method.process_weights_after_loading
expires:
  no_upstream_fix: true
