id: idle-graph-overwrites-cache
summary: Keeps an idle data-parallel rank's full graph from writing into the KV cache.
symptom: >
  With data parallelism and FULL_DECODE_ONLY or FULL, a request that hits the prefix cache can get a
  wrong answer. In a pipeline a rank also idles between a request's steps, so any request can.
cause: >
  An idle step replays the whole graph, attention included, with the slots of the rank's last real
  step. It overwrites those tokens' keys and values with ones that it computed without their context.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {dense_too: true, eager: false, min_dp: 2, traits: [full-graph]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/11774
requires: [full-graph-request-padding]
witnesses:
  - runner._dummy_run
  - worker.execute_dummy_batch
since: "0.11.0rc1"
expires:
  release: "0.24.0rc1"
