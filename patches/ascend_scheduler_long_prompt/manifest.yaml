id: ascend-scheduler-long-prompt
summary: Answers a request that is too long for a step of vllm-ascend's own scheduler.
symptom: >
  A request never gets an answer, and the log says "Input prompt (N tokens) is too long and exceeds
  limit". Other requests go on.
cause: >
  That scheduler splits no prompt. It drops a request with more new tokens than
  --max-num-batched-tokens, also one that resumes after a preemption. With the fix such a prompt gets
  status 400. With prefix caching or a connector, or after a preemption, the request ends with the
  finish reason "length".
severity: hang
evidence: reproduced
trigger:
  - {traits: [short-step], requests: [chunks, preemption], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2434
witnesses:
  - vllm_ascend.core.scheduler:AscendScheduler.schedule
  - vllm_ascend.core.schedule_config:AscendSchedulerConfig.__post_init__
expires:
  release: "0.10.1rc1"
