id: prompt-logprobs-paused
summary: Keeps a prompt's log-probabilities right when its request sits out a step.
symptom: >
  On a busy server, prompt_logprobs come back twice, or with token ids and values from unwritten
  memory. Such an id can end the server with an OverflowError. A pipeline, preemption and
  vllm-ascend's own scheduler each make requests sit out steps.
cause: >
  A request that sits out a step leaves the batch, which drops the rows that its prompt has so far.
  Before 0.12, the batch also forgets that it has delivered them.
severity: wrong-output
evidence: reproduced
trigger:
  - {requests: [prompt-logprobs], without: [v0], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/4248
requires: [prompt-logprobs-argument]
witnesses:
  - input_batch.remove_request
expires:
  no_upstream_fix: true
