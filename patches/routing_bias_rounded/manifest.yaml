id: routing-bias-rounded
summary: Keeps a large routing bias in float32.
symptom: >
  DeepSeek-V3, GLM-4.5, ERNIE or Dots1 in float16 or bfloat16 answers worse than the model does, as
  tokens go to other experts. It takes a checkpoint whose e_score_correction_bias has values of 2 or
  more in size.
cause: >
  The bias is cast to the model's type. Experts are chosen by the differences between its values,
  and bfloat16 keeps a value of 8 only to the nearest 0.06. A smaller bias loses less than the
  scores do, and is left as it is.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {releases: ">=0.11,<0.23", dtypes: [float16, bfloat16], traits: [large-bias]}
  - {releases: ">=0.23", except_models: [deepseek_v2, deepseek_v3, kimi_k2],
     dtypes: [float16, bfloat16], traits: [large-bias]}
  - {releases: "<0.11", except_models: [glm4_moe, glm4v_moe], dtypes: [float16, bfloat16], traits: [large-bias]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/9617
requires: [expert-routing-rule]
witnesses:
  - releases: "<0.11"
    symbols:
      - custom_layer.__init__
  - releases: ">=0.11"
    symbols:
      - moe_layer.__init__
expires:
  no_upstream_fix: true
