id: window-one-too-wide
summary: Makes a sliding window as wide as the model says.
symptom: >
  A model with a sliding_window, such as gpt-oss, Gemma or Mistral, answers slightly wrongly once its
  context is longer than the window. The narrower the window, the more it shows.
cause: >
  A window counts the query's own token, and the operator's pre_tokens does not. vllm-ascend passes
  the one for the other, so each query sees one token too many. 0.18.0 does so only with attention
  sinks, and there also passes a mask that the operator does not take.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {releases: ">=0.23", dense_too: true, traits: [beyond-window]}
  - {models: [gpt_oss], traits: [beyond-window]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/8210
  - https://github.com/vllm-project/vllm-ascend/pull/8387
witnesses:
  - vllm_ascend.attention.attention_v1:AscendAttentionBackendImpl.forward_fused_infer_attention
expires:
  no_upstream_fix: true
