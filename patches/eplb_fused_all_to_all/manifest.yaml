id: eplb-fused-all-to-all
summary: Takes the plain all-to-all under EPLB, in place of a fused kernel that knows nothing of it.
symptom: >
  On A3 with up to 16 ranks and a config.json whose "quantize" is "w8a8_dynamic", prompts and other
  batches too large for MC2 give garbage under an expert map. With dynamic EPLB the kernel is
  handed one expert's weights in place of all.
cause: >
  dispatch_ffn_combine gets logical expert ids and takes them for physical ones. It also wants
  stacked weights, where dynamic EPLB keeps lists, and it reports no load.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {soc: a3, expert_parallel: true, traits: [fused-all-to-all], eplb: [static, dynamic, record]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/4919
  - https://github.com/vllm-project/vllm-ascend/pull/5156
  - https://github.com/vllm-project/vllm-ascend/pull/5806
requires: [eplb-expert-mlp-fallback, eplb-idle-rank-maps, eplb-layer-queued-twice]
witnesses:
  - vllm_ascend.ops.fused_moe.moe_comm_method:FusedAlltoAllCommImpl.fused_experts
  - token_dispatchers:TokenDispatcherWithAll2AllV.token_dispatch
since: "0.12.0rc1"
expires:
  release: "0.13.0rc2"
