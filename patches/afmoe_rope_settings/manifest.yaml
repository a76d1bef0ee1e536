id: afmoe-rope-settings
summary: Lets AFMoE (Arcee's Trinity) start.
symptom: >
  AFMoE stops at start-up: TypeError: 'AfmoeConfig' object is not subscriptable.
cause: >
  vLLM's attention reads rope_parameters from the model's configuration as from a dictionary.
severity: crash
evidence: reproduced
trigger:
  - {models: [afmoe]}
upstream: []
requires: [expert-routing-rule, sliding-window-ignored]
expires:
  release: "0.13.0rc1"
