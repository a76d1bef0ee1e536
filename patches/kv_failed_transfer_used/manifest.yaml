id: kv-failed-transfer-used
summary: Keeps a decode node from answering on a KV cache that never arrived.
symptom: >
  A request gets garbage, and the decode node logs "Failed to transfer KV cache". That happens when
  a link drops, or a prefill node restarts.
cause: >
  Mooncake's connector reports a request as received whether or not its transfer has failed.
severity: wrong-output
evidence: reproduced
trigger:
  - {dense_too: true, traits: [kv-consumer, mooncake]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/8959
witnesses:
  - releases: ">=0.10.1,<0.18"
    symbols:
      - vllm_ascend.distributed.mooncake_connector:KVCacheRecvingThread._handle_request
  - releases: ">=0.18"
    symbols:
      - vllm_ascend.distributed.kv_transfer.kv_p2p.mooncake_connector:KVCacheRecvingThread._handle_request
expires:
  release: "0.23.0"  # it may not be the first
