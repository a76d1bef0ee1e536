id: full-graph-padding-row
summary: Lets attention take a padded step in which all of --max-num-seqs are in use.
symptom: >
  With cudagraph_mode FULL, or with FlashComm1 and a full batch, attention rejects the length of
  actual_seq_lengths_kv. With graphs of over --max-num-seqs tokens, that happens at start-up.
cause: >
  The runner adds a request for a step's padding. The buffers of contexts and of blocks have no row
  for it. On an idle data-parallel rank it can get a context that is shorter than its queries.
severity: crash
evidence: reproduced
trigger:
  - {eager: false, traits: [full-mixed-graph], dense_too: true}
  - {min_tp: 2, traits: [flashcomm1], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/9519
  - https://github.com/vllm-project/vllm-ascend/pull/9863
witnesses:
  - runner._pad_query_start_loc_for_fia
expires:
  release: "0.23.0"  # it may not be the first
