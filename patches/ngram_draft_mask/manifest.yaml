id: ngram-draft-mask
summary: Gives an attention mask to a step that checks ngram drafts.
symptom: >
  With ngram speculation the engine dies at the first draft, with an AssertionError at
  attn_metadata.attn_mask is not None.
cause: >
  The runner makes no mask for such a step. Only MLA, for which the state was made, needs none.
  0.9.2rc1 also leaves the drafts out of that step's input.
severity: crash
evidence: reproduced
trigger:
  - {dense_too: true, traits: [ngram], except_models: [deepseek_v2, deepseek_v3, kimi_k2]}
  - {models: [glm4_moe], traits: [mtp]}
upstream: []
expires:
  release: "0.11.0rc2"
