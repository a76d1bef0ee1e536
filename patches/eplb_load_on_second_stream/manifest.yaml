id: eplb-load-on-second-stream
summary: Counts and gathers the experts' load on the stream that computes it.
symptom: >
  With dynamic EPLB, answers get worse. Upstream measured 43% on AIME 2024 with Qwen3-MoE, and 87%
  without the second stream.
cause: >
  The load is added up and gathered on a second stream, which uses memory that was allocated on the
  first. The gather does not wait for the first stream.
severity: wrong-output
evidence: reported
trigger:
  - {eplb: [dynamic, record], expert_parallel: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5529
requires: [eplb-idle-rank-maps, eplb-layer-queued-twice]
witnesses:
  - moe_layer.forward_impl
  - eplb_updator.compute_and_set_moe_load
since: "0.12.0rc1"
expires:
  release: "0.13.0rc2"
