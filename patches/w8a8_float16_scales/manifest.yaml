id: w8a8-float16-scales
summary: Lets a dynamic W8A8 checkpoint run in float16.
symptom: >
  A W8A8 model in float16 stops in its profile run, with error 161002 and "Tensor scale not
  implemented for DT_FLOAT16".
cause: >
  The weights' scales get the model's type, but the int8 matmuls take no float16 scale. The experts'
  code also derives its output type from the scales, so with the patch they compute in bfloat16.
severity: crash
evidence: reported
trigger:
  - {dense_too: true, dtypes: [float16], traits: [dynamic-w8a8]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/issues/7443
  - https://github.com/vllm-project/vllm-ascend/pull/7444
since: "0.9.2rc1"
expires:
  no_upstream_fix: true
