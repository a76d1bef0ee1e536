id: dp-token-exchange
summary: Exchanges tokens between data-parallel ranks, in sizes that a graph can replay.
symptom: >
  With data parallelism, Qwen3-MoE and every other model on vLLM's own FusedMoE answer with garbage
  on vLLM 0.9.2. On 0.10.0, in graph mode, they hang when the ranks' loads differ.
cause: >
  FusedMoE asks the device communicator to dispatch and combine. On vllm-ascend 0.9.2rc1 both do
  nothing, so a token meets only its own rank's experts. 0.10.0rc1 broadcasts instead, but each rank
  pads to a graph size of its own, and a replay repeats the sizes of its capture. Without expert
  parallelism its routing also drops the gathered tokens past max_num_batched_tokens. On 0.9.2rc1 the
  patch also shares the ranks' token counts in one all-reduce on the host, where upstream makes two.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {releases: "<0.10", min_dp: 2, quantized: false, without: [custom-layer]}
  - {min_dp: 2, eager: false, without: [custom-layer]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/1856
  - https://github.com/vllm-project/vllm-ascend/pull/2582
witnesses:
  # The experts exchange nothing, and take their limit from max_num_batched_tokens.
  - vllm_ascend.ops.common_fused_moe:forward_oot
  - vllm_ascend.ops.fused_moe:fused_experts
  # Busy and idle ranks publish their counts, and call the model on the runner's buffers.
  - runner._process_reqs
  - runner._dummy_run
  - releases: "<0.10"
    symbols:
      # The two methods that the communicator inherits do nothing.
      - vllm.distributed.device_communicators.base_device_communicator:DeviceCommunicatorBase.dispatch
      - vllm.distributed.device_communicators.base_device_communicator:DeviceCommunicatorBase.combine
  - releases: ">=0.10"
    symbols:
      - moe_layer.forward_impl
      - vllm.forward_context:DPMetadata.make
      - runner._get_forward_metadata_across_dp_and_pad
expires:
  release: "0.10.1rc1"
