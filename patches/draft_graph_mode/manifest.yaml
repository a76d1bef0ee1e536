id: draft-graph-mode
summary: With drafts, pads a batch for a full graph only in steps in which all ranks replay one.
symptom: >
  With MTP or ngram speculation and full graphs, the engine dies with "The expanded size of the
  tensor must match the existing size" when another DP rank prefills, or when the next graph size is
  over what --max-num-seqs can fill. Ranks also mix replayed and eager collectives, which upstream
  has seen hang with HCCL_OP_EXPANSION_MODE=AIV.
cause: >
  Each rank chooses its mode by its own batch, and pads its requests to the agreed number of tokens,
  on the device only. With drafts a step can be uneven without a prefill, so the ranks' sync does
  not tell whether all can replay.
severity: crash
evidence: reproduced
trigger:
  - {dense_too: true, eager: false, traits: [mtp, full-graph]}
  - {dense_too: true, eager: false, traits: [ngram, full-graph]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/4963
  - https://github.com/vllm-project/vllm-ascend/pull/5134
  - https://github.com/vllm-project/vllm-ascend/pull/6011
witnesses:
  - runner.execute_model
  - runner._dummy_run
  - vllm.v1.cudagraph_dispatcher:CudagraphDispatcher.dispatch
since: "0.11.0rc0"
expires:
  release: "0.15.0rc1"
