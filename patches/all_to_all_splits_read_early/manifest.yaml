id: all-to-all-splits-read-early
summary: Waits for all-to-all's split sizes to reach the host, also with one expert per rank.
symptom: >
  With as many expert-parallel ranks as experts, a step on all-to-all may hang or fail, as the ranks
  disagree on how many rows they send each other.
cause: >
  The split sizes are copied to the host without waiting. With several experts per rank, a later
  operator happens to wait for the device. With one, nothing does before the sizes are read.
severity: hang
evidence: reported
trigger:
  - {traits: [one-expert-a-rank, custom-layer]}
  - {soc: a3, traits: [one-expert-a-rank], min_ranks: 16}
  - {releases: ">=0.10.2", soc: a3, traits: [one-expert-a-rank]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3005
since: "0.10.1rc1"
expires:
  release: "0.11.0rc0"
