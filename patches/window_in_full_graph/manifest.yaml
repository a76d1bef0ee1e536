id: window-in-full-graph
summary: Makes attention in a full graph keep to a layer's sliding window.
symptom: >
  With FULL_DECODE_ONLY or FULL, a model with a sliding_window answers wrongly once its context is
  longer than the window.
cause: >
  A full graph captures and updates attention with a plain causal mask.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {dense_too: true, eager: false, traits: [full-graph, beyond-window]}
  - {releases: "==0.11.0", dense_too: true, eager: false, traits: [full-graph, window]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/8508
requires: [sliding-window-ignored, full-graph-request-padding, full-graph-padding-row]
witnesses:
  - releases: "<0.18"
    symbols:
      - runner._build_dummy_attn_metadata
since: "0.11.0rc0"
expires:
  release: "0.20.2rc1"
