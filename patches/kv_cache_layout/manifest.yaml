id: kv-cache-layout
summary: Shows a KV connector the cache of a model without MLA in the blocks that it counts.
symptom: >
  With separate prefill and decode nodes, a model without MLA answers with garbage. With
  LLMDataDist it stops with "The address of the registered kv cache should be aligned to 2M".
cause: >
  The runner cuts the scheduler's blocks of 128 tokens into blocks of 64. The connector moves those
  by the scheduler's numbers. A layer's keys and values also share one tensor, at any address.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {dense_too: true, traits: [kv-transfer], without: [mla]}
upstream: []
witnesses:
  - releases: ">=0.10,<0.12"
    symbols:
      - vllm_ascend.distributed.llmdatadist_c_mgr_connector:LLMDataDistCMgrConnectorWorker.register_kv_caches
expires:
  release: "0.11.0"  # it may not be the first
