id: torchair-eager-step
summary: Lets DeepSeek decode and prefill in one step under TorchAir.
symptom: >
  Under TorchAir graphs DeepSeek answers with garbage when a request decodes while another
  prefills, or when a prompt has one token. On 0.9.2rc1 the engine dies there, with "cannot access
  local variable 'decode_hs_or_q_c'", and also at a prompt that comes in chunks or from the prefix
  cache.
cause: >
  Such a step runs outside the graph. There MLA stores the prefills' keys, but not the decodes'.
  0.10.1rc1 mends that for vLLM's scheduler alone. On 0.9.2rc1 the code for a cached context also
  expects one cache, and TorchAir has two.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {models: [deepseek_v2, deepseek_v3, kimi_k2], traits: [torchair]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/1844
witnesses:
  - releases: "<0.10.1"
    symbols:
      - vllm_ascend.attention.mla_v1:AscendMLAImpl._forward_decode
  - releases: ">=0.10.1,<0.12"
    symbols:
      - vllm_ascend.torchair.torchair_mla:AscendMLATorchairImpl._forward_decode
      - vllm_ascend.torchair.torchair_mla:AscendMLATorchairMetadataBuilder.build
expires:
  release: "0.12.0rc1"
