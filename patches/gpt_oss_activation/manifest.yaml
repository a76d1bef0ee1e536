id: gpt-oss-activation
summary: Gives gpt-oss's experts their own activation.
symptom: gpt-oss answers with garbage, in any layout.
cause: >
  vLLM names an activation by an enum, and vllm-ascend compares that with the text "swigluoai". So
  plain SwiGLU runs in place of the clamped one.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {models: [gpt_oss]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/8465
expires:
  release: "0.19.1rc1"
