id: unsupported-model
summary: Refuses, before any weight loads, a MoE model or layout that this release cannot serve.
symptom: >
  gpt-oss, Jamba, LFM2-MoE, MiniMax-Text, Nemotron-H and hybrid Granite stop with errors that name
  no cause, such as AssertionError: Some layers are not correctly initialized. So do LongCat-Flash
  before 0.13.0, DBRX with expert parallelism, and experts whose width the ranks do not divide.
cause: >
  vllm-ascend lacks what they need: state-space layers, attention sinks, chunked attention, zero
  experts, or experts other than plain SwiGLU. Nothing checks for that.
severity: crash
refuses: true
evidence: reproduced
trigger:
  - {releases: "<0.18", models: [gpt_oss, grok-1, minimax, minimax_m1, minimax_text_01]}
  - {releases: "<0.13", models: [longcat_flash]}
  - {models: [jamba, lfm2_moe, nemotron_h]}  # with experts, as every trigger
  - {releases: "<0.18", models: [granitemoehybrid], traits: [state-space]}
  - {models: [dbrx], expert_parallel: true}
  - {traits: [beyond-attention-chunk]}
  - {traits: [uneven-width]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5901
  - https://github.com/vllm-project/vllm-ascend/pull/10643
witnesses:
  - runner.get_kv_cache_spec
  - runner.initialize_kv_cache
expires:
  no_upstream_fix: true
