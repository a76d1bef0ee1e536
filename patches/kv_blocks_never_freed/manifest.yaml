id: kv-blocks-never-freed
summary: Frees a request's blocks on a prefill node that has more TP ranks than the decode node.
symptom: >
  The prefill node's KV cache fills up, and then it takes no more requests.
cause: >
  Blocks are freed once every rank has reported the request as sent. The decode node reads from only
  some of the ranks, and the others report nothing.
severity: hang
evidence: reproduced
trigger:
  - {dense_too: true, traits: [kv-producer, mooncake, unequal-tp]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3609
witnesses:
  - releases: ">=0.10.1,<0.11"
    symbols:
      - vllm_ascend.distributed.mooncake_connector:KVCacheTaskTracker.update_done_task_count
expires:
  release: "0.11.0"  # it may not be the first
