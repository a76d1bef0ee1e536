id: sinks-in-full-graph
summary: Keeps gpt-oss's attention sinks in a full graph.
symptom: >
  With FULL_DECODE_ONLY or FULL, gpt-oss answers wrongly, and nothing is logged.
cause: >
  A full graph captures and updates attention with an operator that knows no sinks.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {models: [gpt_oss], eager: false, traits: [full-graph]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/9165
requires: [full-graph-padding-row, gpt-oss-activation, window-one-too-wide]
witnesses:
  - vllm_ascend.attention.attention_v1:AscendAttentionBackendImpl.forward_fused_infer_attention
expires:
  release: "0.23.0"  # it may not be the first
