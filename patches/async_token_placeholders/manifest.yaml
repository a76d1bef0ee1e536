id: async-token-placeholders
summary: Gives penalties, bad words and returning requests their tokens under async scheduling.
symptom: >
  With --async-scheduling, penalties and bad_words miss the answer's own tokens. On 0.10.2 a penalty
  ends the engine with "index -1 is out of bounds". There a request that was preempted, or sat out a
  step, also returns with -1 for its tokens, and vllm-ascend's own scheduler makes requests do so.
cause: >
  The runner leaves sampled tokens on the device, and notes -1 in their place. It never fills them
  in. 0.10.2 also feeds an id's last sampled token to a request that has only just joined the batch.
severity: wrong-output
evidence: reproduced
trigger:
  - {releases: "<0.12", traits: [async], dense_too: true}
  - {requests: [sampling], traits: [async], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/7789
since: "0.10.2rc1"
expires:
  no_upstream_fix: true
