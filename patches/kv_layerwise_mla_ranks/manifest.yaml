id: kv-layerwise-mla-ranks
summary: Lets the layerwise connector serve DeepSeek from a larger TP size than the decode node's.
symptom: >
  The prefill node dies with "cannot access local variable 'agent_meta'", or requests hang.
cause: >
  With MLA the connector takes both nodes for equally large. Each prefill rank writes to the decode
  rank of its own number, which is another engine's or does not exist.
severity: crash
evidence: reproduced
trigger:
  - {dense_too: true, traits: [kv-producer, layerwise, unequal-tp, mla]}
upstream: []
witnesses:
  - releases: "==0.11.0"
    symbols:
      - vllm_ascend.distributed.mooncake_layerwise_connector:MooncakeLayerwiseConnectorWorker.update_decoder_info
      - vllm_ascend.distributed.mooncake_layerwise_connector:KVCacheSendingLayerThread._transfer_kv_cache
expires:
  release: "0.12.0rc1"
