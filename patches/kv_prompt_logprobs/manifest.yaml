id: kv-prompt-logprobs
summary: Rejects a request for its prompt's log-probabilities where prefill and decode are apart.
symptom: >
  A request with prompt_logprobs, or with echo and logprobs, gets nonsense for its prompt. It can
  also kill the decode node, which then looks up token ids that do not exist.
cause: >
  The decode node computes only the prompt's last token. It returns the other rows as it has
  allocated them, and the prefill node's are not handed over.
severity: wrong-output
evidence: reproduced
trigger:
  - {dense_too: true, requests: [prompt-logprobs], traits: [kv-transfer]}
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
