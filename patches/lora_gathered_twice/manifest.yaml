id: lora-gathered-twice
summary: Makes LoRA right under tensor parallelism where the adapters are not fully sharded.
symptom: >
  With --enable-lora and a TP size over 1, requests with an adapter get garbage. With
  --max-lora-rank 128 or more, the server stops at start-up with an error about a tensor's size.
cause: >
  For gate_up_proj and qkv_proj, vLLM gathers the first product over the TP ranks, as only fully
  sharded adapters need. Ascend's kernel takes the rank from that product, and so reads beyond the
  adapter's weights.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {min_tp: 2, traits: [lora], dense_too: true}
upstream: []
witnesses:
  - vllm.lora.layers.column_parallel_linear:_mcp_apply
expires:
  release: "0.35.0rc1"  # it may not be the first
