id: graph-mode-not-synced
summary: Lets data-parallel ranks replay a full decode graph only in steps in which all of them can.
symptom: >
  With data parallelism and FULL_DECODE_ONLY, the server hangs when one rank prefills while another
  decodes or idles. It was reported on A2, with HCCL_OP_EXPANSION_MODE=AIV. If that prefill is
  longer than --max-num-seqs, the decoding rank stops with "The expanded size of the tensor must
  match the existing size", on the emulator too, and also with FULL.
cause: >
  The ranks agree on the size of a step, but each chooses its mode by its own batch. The collectives
  of a replayed graph then meet eager ones, a mix that HCCL does not support. The decoding rank
  also pads its list of requests to the agreed number of tokens, as if for a graph.
severity: hang
evidence: reported
trigger:
  - {eager: false, min_dp: 2, traits: [full-graph], without: [speculation]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/6011
  - https://github.com/vllm-project/vllm-ascend/pull/6043
witnesses:
  # Each step syncs once, and then reads the mode: to pad its requests, and to choose a graph.
  - runner._prepare_inputs
  - runner._build_attn_state
  - runner._dummy_run
  - vllm.v1.cudagraph_dispatcher:CudagraphDispatcher.dispatch
since: "0.11.0rc0"
expires:
  release: "0.15.0rc1"
