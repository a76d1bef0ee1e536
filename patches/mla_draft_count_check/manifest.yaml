id: mla-draft-count-check
summary: Lets DeepSeek decode a request without drafts, where others get several.
symptom: >
  With num_speculative_tokens over 1 the engine dies with an AssertionError at
  num_tokens % self.spec_token_num == 0.
cause: >
  That check is left over from TorchAir, where each request of a decode has all its drafts.
severity: crash
evidence: reproduced
trigger:
  - {models: [deepseek_v2, deepseek_v3, kimi_k2], traits: [several-drafts]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2708
requires: [mtp-draft-step]
witnesses:
  - vllm_ascend.attention.mla_v1:AscendMLAImpl._forward_decode
expires:
  release: "0.10.2rc1"
