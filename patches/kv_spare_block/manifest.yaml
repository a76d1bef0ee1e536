id: kv-spare-block
summary: Keeps a decode node from reading a prompt's KV cache one block late.
symptom: >
  With MTP and separate prefill and decode nodes, some answers are garbage. It takes a prompt that
  ends at the end of a block, or just before, and that comes in chunks or is partly in the prefix
  cache.
cause: >
  Each node may keep a spare block for drafts, and lists it with the prompt's. The two lists are
  paired from their ends.
severity: wrong-output
evidence: reproduced
trigger:
  - {dense_too: true, traits: [kv-consumer, mtp], without: [layerwise]}
  - {releases: "<0.13", dense_too: true, traits: [kv-producer, mtp, layerwise]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/8908
witnesses:
  - releases: ">=0.10,<0.12"
    symbols:
      - vllm_ascend.distributed.llmdatadist_c_mgr_connector:LLMDataDistCMgrConnectorWorker._read_blocks
  - releases: ">=0.10.1,<0.18"
    symbols:
      - vllm_ascend.distributed.mooncake_connector:MooncakeConnectorScheduler.update_state_after_alloc
  - releases: ">=0.18"
    symbols:
      - vllm_ascend.distributed.kv_transfer.kv_p2p.mooncake_connector:MooncakeConnectorScheduler.update_state_after_alloc
expires:
  release: "0.23.0"  # it may not be the first
