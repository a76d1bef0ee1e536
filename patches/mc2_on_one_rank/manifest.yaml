id: mc2-on-one-rank
summary: Lets a stage of one device run with --enable-expert-parallel on A3.
symptom: >
  The server stops at start-up: TypeError: object of type 'NoneType' has no len().
cause: >
  The flag alone selects MC2, whose dispatcher needs an expert map. A single rank has none.
severity: crash
evidence: reproduced
trigger:
  - {soc: a3, expert_parallel: true, max_ranks: 1, without: [custom-layer]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5388
since: "0.10.2rc1"
expires:
  release: "0.13.0rc1"
