id: dp-draft-metrics
summary: Lets a server with data parallelism start with speculative decoding.
symptom: >
  `vllm serve` stops with "Prometheus metrics with Spec Decoding with >1 EngineCore per AsyncLLM is
  not supported yet".
cause: >
  The front end has one set of counters for drafts, and one engine for each DP rank.
severity: crash
evidence: reproduced
trigger:
  - {dense_too: true, min_dp: 2, traits: [speculation, front-end-metrics]}
upstream: []
witnesses:
  - vllm.v1.metrics.loggers:PrometheusStatLogger.record
expires:
  release: "0.11.0rc0"
