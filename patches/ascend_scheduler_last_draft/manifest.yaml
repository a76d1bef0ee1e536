id: ascend-scheduler-last-draft
summary: Keeps a request that reaches --max-model-len from killing an engine with MTP.
symptom: >
  With vllm-ascend's own scheduler, the engine dies when a draft is accepted at the end of a
  request's context: "Sampled token IDs exceed the max model length".
cause: >
  AscendScheduler lets drafts take the context's last place, and the step samples a token behind them.
severity: crash
evidence: reproduced
trigger:
  - {traits: [speculation, ascend-scheduler], without: [v0], dense_too: true}
upstream: []
requires: [mtp-draft-step]
expires:
  release: "0.12.0rc1"
