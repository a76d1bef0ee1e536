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
variants:
  - releases: ["0.9.2", "0.10.0", "0.10.1", "0.10.1.1", "0.10.2", "0.12.0"]
    fix: fix.py
    wraps:
      - vllm.model_executor.models.phimoe:PhiMoEForCausalLM.__init__
    witnesses:
      - vllm.model_executor.models.phimoe:PhiMoEForCausalLM.compute_logits
      - vllm.model_executor.layers.logits_processor:LogitsProcessor.forward
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner.execute_model
expires:
  no_upstream_fix: true
