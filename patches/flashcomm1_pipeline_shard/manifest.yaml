id: flashcomm1-pipeline-shard
summary: Gives a later pipeline stage only its share of a dummy run's tokens under FlashComm1.
symptom: >
  With FlashComm1 or shared-expert DP in a pipeline, the server stops at start-up, or when a DP rank
  first goes idle, with an error about a tensor's shape.
cause: >
  A dummy run cuts the stage's input to the step's tokens, and not to the TP rank's share of them.
  The buffer's own length is rounded down.
severity: crash
evidence: reproduced
trigger:
  - {min_pp: 2, min_tp: 2, traits: [flashcomm1], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5416
witnesses:
  - runner._dummy_run
since: "0.12.0rc1"
expires:
  release: "0.23.0"  # it may not be the first
