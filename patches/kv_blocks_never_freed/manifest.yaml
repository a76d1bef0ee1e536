id: kv-blocks-never-freed
summary: Frees a request's blocks on a prefill node with tensor parallelism.
symptom: >
  The prefill node's KV cache fills up, and then it takes no more requests.
cause: >
  Blocks are freed once every rank has reported the request as sent. With Mooncake, a decode node
  of a smaller TP size tells only the ranks that it reads. With LLMDataDist it tells only the first.
severity: hang
evidence: reproduced
trigger:
  - {releases: ">=0.10.1", dense_too: true, traits: [mooncake, unequal-tp]}
  - {releases: "<0.10.2", dense_too: true, traits: [datadist]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3609
witnesses:
  - releases: ">=0.10.1,<0.11"
    symbols:
      - vllm_ascend.distributed.mooncake_connector:KVCacheTaskTracker.update_done_task_count
  - releases: ">=0.10,<0.12"
    symbols:
      - vllm_ascend.distributed.llmdatadist_c_mgr_connector:LLMDataDistCMgrConnectorWorker.send_finish_to_remote
expires:
  release: "0.11.0"  # it may not be the first
