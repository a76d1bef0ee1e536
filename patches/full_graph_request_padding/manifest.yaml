id: full-graph-request-padding
summary: Pads a decode step's requests to fit its full graph, and not at all if it has none.
symptom: >
  With FULL_DECODE_ONLY or FULL the engine dies at a decode step. Attention rejects its
  actual_seq_lengths, as after a request that ended with its prefill. Or the runner stops with "The
  expanded size of the tensor must match the existing size", if no graph has the size of
  --max-num-seqs, or if another data-parallel rank has more tokens than that.
cause: >
  The runner pads the requests' offsets on the device, but attention reads those on the host, where
  an earlier step's remain. It pads to the step's tokens even if no graph or buffer has that many
  requests.
severity: crash
evidence: reproduced
trigger:
  - {dense_too: true, eager: false, traits: [full-graph]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5059
  - https://github.com/vllm-project/vllm-ascend/pull/5164
witnesses:
  - runner._dummy_run
  - vllm.v1.cudagraph_dispatcher:CudagraphDispatcher.dispatch
since: "0.12.0rc1"
expires:
  release: "0.13.0rc1"
