id: flashcomm1-uneven-sizes
summary: Lets FlashComm1 run in graphs where the TP size does not divide the launch's sizes.
symptom: >
  With FlashComm1 or shared-expert DP in graph mode, the server stops at start-up: with "customized
  max_cudagraph_capture_size should be consistent with the max value of cudagraph_capture_sizes",
  as for --max-num-seqs 20 at TP16; with a bare AssertionError; or, with drafts in full decode
  graphs, while it captures them.
cause: >
  Each step is padded to a multiple of the TP size. Graphs of other sizes are dropped, but the
  largest one's size stays on record. The profile run is padded past --max-num-batched-tokens. And
  drafts round the graphs' sizes to whole requests, which undoes the multiples of TP.
severity: crash
evidence: reproduced
trigger:
  - {eager: false, min_tp: 2, traits: [flashcomm1, sizes-uneven-for-tp], dense_too: true}
  - {releases: ">=0.18", min_tp: 2, traits: [flashcomm1, sizes-uneven-for-tp], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/6000
  - https://github.com/vllm-project/vllm-ascend/pull/7801
witnesses:
  - vllm_ascend.utils:enable_sp
  - releases: ">=0.12"
    symbols:
      - vllm_ascend.utils:update_cudagraph_capture_sizes
since: "0.11.0rc0"
expires:
  release: "0.35.0rc1"  # it may not be the first
