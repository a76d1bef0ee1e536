id: thinking-budget-ignored
summary: Ends a request's reasoning at its thinking_token_budget.
symptom: >
  A request with thinking_token_budget is accepted, and reasons for as long as it likes.
cause: >
  vllm-ascend's batch of requests leaves out the part of vLLM that counts the reasoning's tokens.
severity: wrong-output
evidence: reproduced
trigger:
  - {traits: [reasoning], requests: [thinking-budget], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/13146
witnesses:
  - input_batch.__init__
  - vllm.v1.worker.gpu_input_batch:InputBatch.update_async_output_token_ids
expires:
  release: "0.35.0rc1"  # it may not be the first
