id: phimoe-head-bias
summary: Adds the bias of Phi-MoE's output layer to its logits.
symptom: >
  Phi-MoE answers fluently, but with other probabilities than the model's.
cause: >
  vLLM loads lm_head.bias, and never hands it to the logits processor.
severity: wrong-output
evidence: reproduced
trigger:
  - {models: [phimoe]}
upstream: []
requires: [model-routing-function]
witnesses:
  - vllm.model_executor.layers.logits_processor:LogitsProcessor.forward
  - runner.execute_model
expires:
  no_upstream_fix: true
