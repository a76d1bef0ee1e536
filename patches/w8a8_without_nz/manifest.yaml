id: w8a8-without-nz
summary: Keeps W8A8 experts in NZ format, also with VLLM_ASCEND_ENABLE_NZ=0.
symptom: >
  With VLLM_ASCEND_ENABLE_NZ=0, a model with W8A8 experts may fail or answer with garbage.
cause: >
  npu_grouped_matmul_swiglu_quant takes its weights in NZ format only. The switch leaves them plain,
  and the experts call that operator all the same.
severity: wrong-output
evidence: reported
changes_kv_cache: true
trigger:
  - {variables_off: [VLLM_ASCEND_ENABLE_NZ], traits: [dynamic-w8a8]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5199
witnesses:
  - expert_mlp:quant_apply_mlp
  - vllm_ascend.utils:is_enable_nz
since: "0.11.0rc1"
expires:
  release: "0.13.0rc1"
