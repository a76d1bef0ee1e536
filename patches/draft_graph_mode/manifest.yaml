id: draft-graph-mode
summary: With drafts, replays a full graph only in steps in which it fits, and all ranks can.
symptom: >
  With MTP or ngram speculation and cudagraph_mode FULL, the engine dies with an AssertionError in
  the dispatcher. Under data parallelism, also with FULL_DECODE_ONLY, ranks mix replayed and eager
  collectives, which upstream has seen hang with HCCL_OP_EXPANSION_MODE=AIV. Of that the emulator
  shows only the cause.
cause: >
  FULL does not round its sizes to whole requests. And each rank chooses its mode by its own batch.
  With drafts a step can be uneven without a prefill, so the ranks' sync does not tell whether all
  can replay.
severity: crash
evidence: reproduced
trigger:
  - {releases: "<0.13", dense_too: true, eager: false, min_dp: 2, traits: [mtp, full-graph]}
  - {releases: "<0.13", dense_too: true, eager: false, min_dp: 2, traits: [ngram, full-graph]}
  - {releases: ">=0.12", dense_too: true, eager: false, traits: [mtp, full-mixed-graph]}
  - {releases: ">=0.12", dense_too: true, eager: false, traits: [ngram, full-mixed-graph]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/6011
requires: [full-graph-request-padding]
witnesses:
  - runner.execute_model
  - runner._dummy_run
  - vllm.v1.cudagraph_dispatcher:CudagraphDispatcher.dispatch
since: "0.11.0rc0"
expires:
  release: "0.15.0rc1"
