id: dynamic-batch-start
summary: Lets the scheduler for dynamic batches start.
symptom: >
  With SLO_limits_for_dynamic_batch, the server stops with "SchedulerDynamicBatch.__init__() got an
  unexpected keyword argument 'hash_block_size'".
cause: >
  vLLM gives its scheduler one more argument than this subclass takes.
severity: crash
evidence: reproduced
trigger:
  - {traits: [dynamic-batch], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/11933
witnesses:
  - vllm.v1.core.sched.scheduler:Scheduler.__init__
expires:
  release: "0.35.0rc1"  # it has dropped the feature, and may not be the first to
