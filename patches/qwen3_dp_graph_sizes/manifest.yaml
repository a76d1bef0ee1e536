id: qwen3-dp-graph-sizes
summary: Lets Qwen3-MoE start in graph mode with DP, TP 1 and few sequences.
symptom: >
  With --max-num-seqs below 12 the server stops at start-up: customized
  max_cudagraph_capture_size(=16) should be consistent with the max value of
  cudagraph_capture_sizes(=20).
cause: >
  vllm-ascend swaps in graph sizes of its own, which go up to 20 whatever the launch's largest is.
severity: crash
evidence: reproduced
trigger:
  - {models: [qwen3_moe], eager: false, min_dp: 2, max_tp: 1, traits: [small-graphs]}
upstream: []
witnesses:
  - vllm_ascend.utils:update_cudagraph_capture_sizes
expires:
  release: "0.13.0"
