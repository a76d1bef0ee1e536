id: model-routing-function
summary: Calls a model's own routing function, and applies its weights, as the model expects.
symptom: >
  Phi-MoE and Llama 4 stop at start-up: TypeError: ... got an unexpected keyword argument
  'global_num_experts'.
cause: >
  vllm-ascend passes an argument that vLLM's routing functions do not take. Behind that, Llama 4's
  weight belongs on an expert's input, and the exchanges apply it to the output, or to both.
severity: crash
evidence: reproduced
trigger:
  - {models: [llama4, llama4_text, phimoe]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/10643
requires: [unsupported-model]
variants:
  - releases: ["0.9.2", "0.10.0"]
    fix: fix_0_9_2.py
    wraps:
      - vllm.model_executor.layers.fused_moe.layer:FusedMoE.__init__
      - vllm.model_executor.layers.fused_moe.layer:FusedMoE.forward_impl
    witnesses:
      - vllm_ascend.ops.fused_moe:select_experts
  - releases: ["0.10.1", "0.10.1.1"]
    fix: fix_0_10_1.py
    wraps:
      - vllm_ascend.ops.common_fused_moe:AscendFusedMoE.__init__
      - vllm_ascend.ops.common_fused_moe:AscendFusedMoE.forward_impl
    witnesses:
      - vllm_ascend.ops.layers.experts_selector:_native_select_experts
  - releases: ["0.10.2"]
    fix: fix_0_10_1.py
    wraps:
      - vllm_ascend.ops.common_fused_moe:AscendFusedMoE.__init__
      - vllm_ascend.ops.common_fused_moe:AscendFusedMoE.forward_impl
    witnesses:
      - vllm_ascend.ops.moe.experts_selector:_native_select_experts
  - releases: ["0.12.0"]
    fix: fix_0_12_0.py
    wraps:
      - vllm_ascend.ops.fused_moe.fused_moe:AscendFusedMoE.__init__
      - vllm_ascend.ops.fused_moe.fused_moe:AscendFusedMoE.forward_impl
    witnesses:
      - vllm_ascend.ops.fused_moe.experts_selector:_native_select_experts
expires:
  no_upstream_fix: true
