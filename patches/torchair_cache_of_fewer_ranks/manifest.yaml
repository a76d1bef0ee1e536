id: torchair-cache-of-fewer-ranks
summary: Lets a server start where a TorchAir launch on fewer ranks has left its cache.
symptom: >
  After a change of layout the server stops with a FileNotFoundError for a file such as
  .torchair_cache/.kv_cache_bytes/1_kv_cache_bytes.
cause: >
  Each rank stores the size of its KV cache. At the next start, a rank that finds any file in that
  folder reads its own.
severity: crash
evidence: reproduced
trigger:
  - {releases: "<0.10.1", dense_too: true, traits: [torchair], min_ranks: 2}
  - {dense_too: true, traits: [torchair, stored-cache-size], min_ranks: 2}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2532
witnesses:
  - releases: "<0.10"
    symbols:
      - vllm_ascend.utils:read_kv_cache_bytes_from_file
  - releases: ">=0.10,<0.12"
    symbols:
      - vllm_ascend.torchair.utils:read_kv_cache_bytes_from_file
expires:
  release: "0.12.0rc1"
