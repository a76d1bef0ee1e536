id: flashcomm-dense-only
summary: Refuses FlashComm for a MoE model on the release where it serves only dense ones.
symptom: >
  With VLLM_ASCEND_ENABLE_FLASHCOMM and VLLM_ASCEND_ENABLE_DENSE_OPTIMIZE, a MoE model answers
  with garbage after each step of over 1000 tokens, or stops in the profile run.
cause: >
  Such a step gives each TP rank other tokens. The MoE layers of this release know nothing of that,
  and add up the outputs of different tokens.
severity: wrong-output
refuses: true
evidence: reproduced
changes_kv_cache: true
trigger:
  - {min_tp: 2, variables: [VLLM_ASCEND_ENABLE_FLASHCOMM, VLLM_ASCEND_ENABLE_DENSE_OPTIMIZE],
     traits: [over-1000-tokens]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3085
witnesses:
  - vllm_ascend.ascend_forward_context:set_ascend_forward_context
  - moe_layer.forward_impl
since: "0.10.2rc1"
expires:
  release: "0.11.0rc0"
