id: eplb-map-file
summary: Refuses a bad expert map before any weight loads, and reads a good one however it was saved.
symptom: >
  Garbage from a map that lacks an expert or was made for another layout, with nothing logged. A
  mistyped path is ignored. A file with a byte order mark gives a JSONDecodeError.
cause: >
  Nothing checks the file's contents or that it exists. It is read in the locale's encoding, and its
  layers and devices by position, whatever their ids say.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {eplb: [static]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5311
# Without these, what no longer stops the server would answer wrongly instead.
requires:
  - eplb-all-gather-placement
  - eplb-expert-mlp-fallback
  - eplb-fused-all-to-all
  - eplb-idle-rank-maps
  - eplb-layer-queued-twice
  - eplb-static-map-ignored
witnesses:
  - releases: "<0.13"
    symbols:
      - map_reader.__init__
  - releases: ">=0.11,<0.13"
    symbols:
      - eplb_adaptor.get_init_expert_map_from_file
      - map_reader.check_expert_map_tensor
expires:
  # Still in 0.23.0. This release has dropped the code, and may not be the first to.
  release: "0.35.0rc1"
