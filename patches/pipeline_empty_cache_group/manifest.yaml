id: pipeline-empty-cache-group
summary: Lets a pipeline stage start that lacks one of the model's kinds of attention.
symptom: >
  With --pipeline-parallel-size above 1, a model that mixes windowed and full attention can stop at
  start-up with "IndexError: list index out of range".
cause: >
  Each kind of layer has KV-cache groups of its own. The runner reads the first attention group of
  each, but a stage may hold no layer of a group.
severity: crash
evidence: reproduced
trigger:
  - {min_pp: 2, traits: [window], dense_too: true}
  - {min_pp: 2, models: [gpt_oss, llama4, llama4_text]}
upstream: []
witnesses:
  - runner.initialize_kv_cache
expires:
  release: "0.35.0rc1"  # it may not be the first
