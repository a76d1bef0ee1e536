id: kv-transfer-ends-early
summary: Keeps a decode node from waiting for a KV cache that has already arrived.
symptom: >
  Now and then a request never gets an answer, and keeps its blocks. The decode node logs
  "MooncakeConnector finish req not in reqs to process".
cause: >
  A rank hands a step's transfers to another thread, and then lists the requests that it waits for.
  If a transfer ends before that, its end is dropped. A busy host makes that likelier.
severity: hang
evidence: reproduced
trigger:
  - {dense_too: true, traits: [kv-consumer, mooncake]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5431
  - https://github.com/vllm-project/vllm-ascend/pull/8850
witnesses:
  - releases: "<0.18"
    symbols:
      - vllm_ascend.distributed.mooncake_connector:KVCacheTaskTracker.update_done_task_count
  - releases: ">=0.18"
    symbols:
      - vllm_ascend.distributed.kv_transfer.kv_p2p.mooncake_connector:KVCacheTaskTracker.update_done_task_count
since: "0.13.0"
expires:
  release: "0.23.0"  # it may not be the first
