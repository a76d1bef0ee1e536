id: kv-cache-by-layer-name
summary: Gives a KV cache to attention layers that are not called self_attn.
symptom: >
  DBRX and Bailing stop at start-up: AssertionError: Some layers are not correctly initialized.
cause: >
  The runner tells attention from linear attention by a layer's name, and allocates nothing for
  other names.
severity: crash
evidence: reproduced
trigger:
  - {models: [bailing_moe, dbrx]}
upstream: []
variants:
  - releases: ["0.10.2"]
    fix: fix.py
    wraps:
      - vllm.attention.layer:Attention.__init__
    witnesses:
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner.initialize_kv_cache_tensors
since: "0.10.2rc1"
expires:
  sources: ["0.12.0"]
