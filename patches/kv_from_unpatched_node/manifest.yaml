id: kv-from-unpatched-node
summary: Keeps a decode node from answering on the KV cache of a prefill node that lacks its patches.
symptom: >
  A patched decode node answers with garbage, and no log says why. Its prefill node is unpatched.
cause: >
  A fault in a layer spoils the keys and values of all later layers. The decode node reads them, and
  knows nothing of how they were computed.
severity: wrong-output
evidence: reproduced
trigger:
  - {traits: [kv-transfer]}
upstream: []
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
  no_upstream_fix: true
