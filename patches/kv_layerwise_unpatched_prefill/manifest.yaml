id: kv-layerwise-unpatched-prefill
summary: Keeps a layerwise decode node from answering on the KV cache of an unpatched prefill node.
symptom: >
  With MooncakeLayerwiseConnector, a patched decode node answers with garbage. Its prefill node is
  unpatched.
cause: >
  Here the prefill node gets a request second, so only it can compare the two nodes' patches. An
  unpatched one does not. With the fix such a request ends with no token and the finish reason
  "abort". Its stop_reason and the log say why.
severity: wrong-output
evidence: reproduced
trigger:
  - {traits: [layerwise]}
upstream: []
requires: [kv-from-unpatched-node]
witnesses:
  - releases: "<0.18"
    symbols:
      - vllm_ascend.distributed.mooncake_layerwise_connector:KVCacheRecvingLayerThread.run
  - releases: ">=0.18"
    symbols:
      - vllm_ascend.distributed.kv_transfer.kv_p2p.mooncake_layerwise_connector:KVCacheRecvingLayerThread.run
      - vllm_ascend.distributed.kv_transfer.kv_p2p.mooncake_layerwise_connector:get_external_request_id
since: "0.11.0"
expires:
  no_upstream_fix: true
