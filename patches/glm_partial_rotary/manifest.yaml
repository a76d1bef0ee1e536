id: glm-partial-rotary
summary: Rotates only the part of each attention head that the model rotates.
symptom: >
  GLM-4.5, and other models with a partial_rotary_factor under 1, answer with garbage.
cause: >
  The rotary operator takes a head to be as wide as its table of angles. vllm-ascend hands it whole
  heads, so the part that should stay as it is gets rotated too.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {traits: [partial-rotary], dense_too: true, dtypes: [bfloat16, float32]}
  # In float16, GLM-4.5 takes vllm-ascend's own kernel, which is right.
  - {traits: [partial-rotary], dense_too: true, except_models: [glm4_moe]}
upstream: [https://github.com/vllm-project/vllm-ascend/pull/2601]
witnesses:
  - vllm_ascend.ops.rotary_embedding:rope_forward_oot
expires:
  release: 0.10.1rc1
