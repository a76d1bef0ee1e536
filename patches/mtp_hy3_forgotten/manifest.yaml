id: mtp-hy3-forgotten
summary: Lets Hy3 draft with its MTP layer.
symptom: >
  With MTP, a server of Hy3 stops with "Unsupported speculative method: 'mtp'".
cause: >
  vLLM knows which models bring an MTP layer. vllm-ascend replaces that function with its own copy
  of an older one, which does not know Hy3.
severity: crash
evidence: reproduced
trigger:
  - {models: [hy_v3], traits: [mtp]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/13887
witnesses:
  - vllm_ascend.patch.platform.patch_speculative_config:hf_config_override
since: "0.23.0"
expires:
  release: "0.35.0rc1"  # it may not be the first
