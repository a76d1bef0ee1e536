id: eplb-expert-mlp-fallback
summary: Gives each W8A8 expert its own scales and row count when the compiled extension is absent.
symptom: >
  With dynamic EPLB or map recording, in a build without vllm_ascend_C, the first forward pass
  hands an operator scales that do not fit its weights. A device may refuse them or return garbage.
cause: >
  Dynamic EPLB keeps one tensor per expert, and the fallback takes such a list for one stacked
  tensor: under MC2 it passes only the first expert's scales, and otherwise it casts only those.
  Under MC2 it also turns cumulative counts into counts that give the first expert the second's.
severity: crash
evidence: reproduced
trigger:
  - {eplb: [dynamic, record], quantized: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5025
  - https://github.com/vllm-project/vllm-ascend/pull/13414
requires: [eplb-all-gather-placement, eplb-idle-rank-maps, eplb-layer-queued-twice]
witnesses:
  # Who passes what, by keyword, and when the fallback is taken.
  - comm_method.fused_experts
  - expert_mlp:_custom_gmm_swiglu_enabled
  - expert_mlp:unified_apply_mlp
  - w8a8_method.process_weights_after_loading
expires:
  # The counts are right from 0.13.0rc1 on. By reading, MC2's fallback still passes the first
  # expert's scales in 0.35.0rc1.
  no_upstream_fix: true
