id: draft-rows-stale
summary: Keeps the drafter from reading the rows of an earlier, longer step.
symptom: >
  With MTP, a worker stops with an index out of range. That happens on a DP rank that goes idle
  after a prefill, as on a prefill node.
cause: >
  The drafter keeps the places of each request's last token in one lasting buffer. An idle rank
  reads it without writing it.
severity: crash
evidence: reproduced
trigger:
  - {min_dp: 2, traits: [mtp]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/10080
since: "0.18.0"
expires:
  release: "0.23.0"  # it may not be the first
