id: unsupported-model
summary: Refuses, before any weight loads, a MoE model or layout that this release cannot serve.
symptom: >
  gpt-oss, Jamba, LongCat-Flash, MiniMax-Text and hybrid Granite stop with errors that name no
  cause, such as AssertionError: Some layers are not correctly initialized. So do DBRX with expert
  parallelism, and experts whose width the ranks do not divide.
cause: >
  vllm-ascend lacks what they need: state-space layers, attention sinks, chunked attention, zero
  experts, or experts other than plain SwiGLU. Nothing checks for that.
severity: crash
refuses: true
evidence: reproduced
trigger:
  - {models: [gpt_oss, grok-1, jamba, kimi_linear, lfm2_moe, longcat_flash, minimax, minimax_m1,
     minimax_text_01, nemotron_h]}
  - {models: [granitemoehybrid], traits: [state-space]}
  - {models: [dbrx], expert_parallel: true}
  - {traits: [beyond-attention-chunk]}
  - {traits: [uneven-width]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5901
  - https://github.com/vllm-project/vllm-ascend/pull/10643
variants:
  - releases: ["0.9.2", "0.10.0", "0.10.1", "0.10.1.1", "0.10.2"]
    fix: fix_0_9_2.py
    wraps:
      - vllm.config:ModelConfig.verify_with_parallel_config
    witnesses:
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner.get_kv_cache_spec
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner.initialize_kv_cache
  - releases: ["0.12.0"]
    fix: fix_0_12_0.py
    wraps:
      - vllm.config.model:ModelConfig.verify_with_parallel_config
    witnesses:
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner.get_kv_cache_spec
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner.initialize_kv_cache
expires:
  no_upstream_fix: true
