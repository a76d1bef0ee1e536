id: grammar-never-scheduled
summary: Lets vllm-ascend's schedulers see a request that waits for its grammar.
symptom: >
  With VLLM_ASCEND_BALANCE_SCHEDULING=1 or SLO_limits_for_dynamic_batch, a request with a schema, a
  regex or a forced tool call never gets an answer. Other requests do.
cause: >
  vLLM keeps such a request in a second queue until its grammar is compiled. These two schedulers
  were written for a vLLM with one queue, and never look there.
severity: hang
evidence: reproduced
trigger:
  - {variables: [VLLM_ASCEND_BALANCE_SCHEDULING], requests: [grammar], dense_too: true}
  - {traits: [dynamic-batch], requests: [grammar], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/10509
witnesses:
  - vllm.v1.core.sched.scheduler:Scheduler._enqueue_waiting_request
expires:
  release: "0.23.0"  # it may not be the first
