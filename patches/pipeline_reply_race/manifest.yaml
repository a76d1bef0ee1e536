id: pipeline-reply-race
summary: Keeps an idle step from taking the reply to a step that is still in the pipeline.
symptom: >
  With data parallelism, and a pipeline or async scheduling, the server stops now and then:
  AttributeError: 'NoneType' object has no attribute 'sampled_token_ids'.
cause: >
  One thread waits for a step's output and another for the idle step's None, on the same queue.
severity: crash
evidence: reproduced
trigger:
  - {min_pp: 2, min_dp: 2, dense_too: true}
  - {releases: ">=0.10", traits: [async], min_dp: 2, dense_too: true}
upstream: []
witnesses:
  - vllm.v1.executor.multiproc_executor:MultiprocExecutor.collective_rpc
  - worker.execute_dummy_batch
  - vllm.v1.engine.core:DPEngineCoreProc.run_busy_loop
expires:
  release: "0.10.2rc1"
