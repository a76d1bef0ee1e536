id: model-routing-function
summary: Calls a model's own routing function, and applies its weights, as the model expects.
symptom: >
  Phi-MoE and Llama 4 stop at start-up: TypeError: ... got an unexpected keyword argument
  'global_num_experts'. On 0.23.0 Llama 4 starts, and answers wrongly.
cause: >
  vllm-ascend passes an argument that vLLM's routing functions do not take. Behind that, Llama 4's
  weight belongs on an expert's input, and the dispatchers apply it to the output, or to both.
severity: crash
evidence: reproduced
trigger:
  - {models: [llama4, llama4_text]}
  - {releases: "<0.23", models: [phimoe]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/10643
requires: [unsupported-model]
witnesses:
  - releases: "<0.10.1"
    symbols:
      - expert_selection:select_experts
  - releases: ">=0.10.1"
    symbols:
      - expert_selection:_native_select_experts
expires:
  no_upstream_fix: true
