id: mtp-chunk-next-token
summary: Gives the MTP layer the right token at the end of a prompt's chunk.
symptom: >
  After a prompt that took several steps, fewer of MTP's drafts are accepted. The answers stay right.
cause: >
  The MTP layer reads each position beside the next token. At the end of a chunk the drafter takes
  the prompt's last token for that, and the layer's KV cache keeps the result.
severity: wrong-drafts
evidence: reproduced
trigger:
  - {traits: [mtp]}
upstream: []
witnesses:
  - runner._prepare_inputs
expires:
  release: "0.35.0rc1"  # it may not be the first
