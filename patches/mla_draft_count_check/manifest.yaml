id: mla-draft-count-check
summary: Lets DeepSeek decode a request without drafts, where others get several.
symptom: >
  With num_speculative_tokens over 1 the engine dies with an AssertionError at
  num_tokens % self.spec_token_num == 0.
cause: >
  The check holds for one draft. A request has one token more than it has drafts, or has none.
severity: crash
evidence: reproduced
trigger:
  - {releases: ">=0.10.1", models: [deepseek_v2, deepseek_v3, kimi_k2], traits: [several-drafts]}
  - {models: [deepseek_v2, deepseek_v3, kimi_k2], traits: [several-drafts, torchair]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2708
requires: [mtp-draft-step]
witnesses:
  - vllm_ascend.attention.mla_v1:AscendMLAImpl._forward_decode
expires:
  release: "0.10.2rc1"
