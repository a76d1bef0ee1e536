id: eplb-expert-mlp-fallback
summary: Gives each W8A8 expert its own scales and row count when the compiled extension is absent.
symptom: >
  With dynamic EPLB or map recording, in a build without vllm_ascend_C, the first forward pass
  hands an operator scales that do not fit its weights. A device may refuse them or return garbage.
cause: >
  Dynamic EPLB keeps one tensor an expert, and the fallback takes such a list for one stacked
  tensor: under MC2 it passes only the first expert's scales, and otherwise it casts only those.
  Under MC2 it also turns cumulative counts into counts that give the first expert the second's.
severity: wrong-output
evidence: reproduced
trigger:
  - {eplb: [dynamic, record], quantized: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5025
  - https://github.com/vllm-project/vllm-ascend/pull/13414
requires: [eplb-all-gather-placement, eplb-idle-rank-maps, eplb-layer-queued-twice]
variants:
  - releases: ["0.12.0"]
    fix: fix.py
    wraps:
      - vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicFusedMoEMethod.__init__
      - vllm_ascend.ops.fused_moe.moe_mlp:cumsum_group_list
      - vllm_ascend.ops.fused_moe.moe_mlp:quant_apply_mlp
    witnesses:
      # Who passes what, by keyword, and when the fallback is taken.
      - vllm_ascend.ops.fused_moe.moe_comm_method:MoECommMethod.fused_experts
      - vllm_ascend.ops.fused_moe.moe_mlp:_custom_gmm_swiglu_enabled
      - vllm_ascend.ops.fused_moe.moe_mlp:unified_apply_mlp
      - vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicFusedMoEMethod.process_weights_after_loading
expires:
  # The counts are right from 0.13.0rc1 on. By reading, MC2's fallback still passes the first
  # expert's scales in 0.35.0rc1.
  no_upstream_fix: true
