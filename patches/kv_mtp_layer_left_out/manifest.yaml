id: kv-mtp-layer-left-out
summary: Sends the MTP layer's KV cache to the decode node too.
symptom: >
  On a decode node few of MTP's drafts are accepted. The answers are right.
cause: >
  Mooncake's connector reads the layers of each pipeline stage, and counts only the model's own.
severity: wrong-drafts
evidence: reproduced
trigger:
  - {traits: [kv-consumer, mooncake, mtp]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5511
witnesses:
  - releases: "==0.12.0"
    symbols:
      - vllm_ascend.distributed.mooncake_connector:KVCacheRecvingThread._transfer_kv_cache
expires:
  release: "0.13.0"  # it may not be the first
