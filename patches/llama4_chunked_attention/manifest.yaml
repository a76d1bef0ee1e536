id: llama4-chunked-attention
summary: Gives Llama 4 plain attention where the context fits into one chunk.
symptom: >
  Llama 4 stops with an AssertionError, or with TypeError: ChunkedLocalAttentionBuilder.build() got
  an unexpected keyword argument 'model'.
cause: >
  vllm-ascend's attention has no chunked form. Within one chunk, the two are the same.
severity: crash
evidence: reproduced
trigger:
  - {models: [llama4, llama4_text]}
upstream: []
requires: [model-routing-function, shared-moe-registration, unsupported-model]
witnesses:
  - releases: "<0.18"
    symbols:
      - vllm.attention.layers.chunked_local_attention:ChunkedLocalAttention
  - vllm.model_executor.models.llama4:Llama4Attention.__init__
  - runner.get_kv_cache_spec
since: "0.10.2rc1"
expires:
  no_upstream_fix: true
