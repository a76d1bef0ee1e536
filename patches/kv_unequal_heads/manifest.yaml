id: kv-unequal-heads
summary: Refuses unequal TP sizes on prefill and decode nodes where a connector cannot join KV heads.
symptom: >
  A model without MLA answers with garbage, or never, when the prefill node has another TP size
  than the decode node.
cause: >
  Each decode rank reads the blocks of one prefill rank, which holds other KV heads. Mooncake's
  connector gathers the right ones from 0.11.0 on. LLMDataDist's never does.
severity: wrong-output
evidence: reproduced
refuses: true
trigger:
  - {releases: "<0.11", dense_too: true, traits: [mooncake, unequal-tp], without: [mla]}
  - {dense_too: true, traits: [datadist, unequal-tp], without: [mla]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2947
witnesses:
  - releases: ">=0.10,<0.12"
    symbols:
      - vllm_ascend.distributed.llmdatadist_c_mgr_connector:LLMDataDistCMgrConnectorWorker._read_blocks
  - releases: ">=0.10.1,<0.18"
    symbols:
      - vllm_ascend.distributed.mooncake_connector:MooncakeConnectorScheduler.request_finished
  - releases: ">=0.18"
    symbols:
      - vllm_ascend.distributed.kv_transfer.kv_p2p.mooncake_connector:MooncakeConnectorScheduler.request_finished
expires:
  release: "0.12.0rc1"
