id: mtp-method-name
summary: Takes "mtp" and "glm4_moe_mtp" as the method of --speculative-config.
symptom: >
  The server stops at start-up: "Input should be 'ngram', 'eagle', ...". On 0.9.2rc1 it says that the
  V1 engine lacks speculative decoding, or falls back to V0, and does so without a method too.
cause: >
  These releases call every model's MTP "deepseek_mtp".
severity: crash
evidence: reproduced
trigger:
  - {models: [deepseek_v3, glm4_moe], traits: [newer-mtp-name]}
upstream: []
requires: [mtp-draft-step]
expires:
  release: "0.11.0rc0"
