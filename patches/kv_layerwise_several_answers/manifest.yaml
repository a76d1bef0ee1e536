id: kv-layerwise-several-answers
summary: Rejects a request for several answers where the KV cache comes layer by layer.
symptom: >
  With MooncakeLayerwiseConnector, a request with n over 1 never gets an answer, and holds its
  blocks on the decode node.
cause: >
  vLLM makes a request of each answer, with a number before its id. The decode node names that id
  when it asks the proxy for a prefill, and upstream's proxy knows only the ids that it gave out.
  A proxy that looks past the number fares no better: the prefill node splits the request again,
  and reports to the wrong DP rank.
severity: hang
evidence: reproduced
trigger:
  - {dense_too: true, requests: [several-answers], traits: [layerwise]}
upstream: []
witnesses:
  - releases: "<0.18"
    symbols:
      - vllm_ascend.distributed.mooncake_layerwise_connector:MooncakeLayerwiseConnectorScheduler.update_state_after_alloc
  - releases: ">=0.18"
    symbols:
      - vllm_ascend.distributed.kv_transfer.kv_p2p.mooncake_layerwise_connector:MooncakeLayerwiseConnectorScheduler.update_state_after_alloc
since: "0.11.0"
expires:
  no_upstream_fix: true
