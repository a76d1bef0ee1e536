id: full-graph-mla-rotary
summary: Gives DeepSeek's full graphs each step's positions under cudagraph_mode FULL.
symptom: >
  With cudagraph_mode FULL, a model with MLA answers wrongly from its second token. The log says
  "setting cudagraph_mode=FULL_DECODE_ONLY". Asking for that mode at once gives right answers.
cause: >
  The buffers for the rotary embedding are made only for FULL_DECODE_ONLY, and before FULL is turned
  into that. Without them, a graph keeps the cosines and sines of its capture.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {eager: false, traits: [full-mixed-graph], models: [deepseek_v2, deepseek_v3, kimi_k2]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5277
witnesses:
  - vllm_ascend.ascend_forward_context:set_cos_and_sin
since: "0.11.0rc1"
expires:
  release: "0.13.0rc2"
