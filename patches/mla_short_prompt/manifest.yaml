id: mla-short-prompt
summary: Lets DeepSeek with drafts answer a prompt of a few tokens.
symptom: >
  With MTP or ngram speculation, a prompt of two tokens kills the engine in attention, and so does
  any up to num_speculative_tokens + 1. Without chunked prefill, so does a new request beside one
  with drafts.
cause: >
  MLA takes all requests of up to that many tokens for decodes. In the two prefill states it then
  calls its operator with one row for each token, and lengths for each request.
severity: crash
evidence: reproduced
trigger:
  - {models: [deepseek_v2, deepseek_v3, kimi_k2], traits: [speculation]}
upstream: []
witnesses:
  - vllm_ascend.attention.mla_v1:AscendMLAImpl._forward_decode
expires:
  no_upstream_fix: true
