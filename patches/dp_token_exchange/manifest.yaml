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
  patch also shares the ranks' token counts in one all-reduce on the host, where stock makes two.
severity: wrong-output
evidence: reproduced
trigger:
  - {releases: ["0.9.2"], min_dp: 2, quantized: false, without: [custom-layer]}
  - {min_dp: 2, eager: false, without: [custom-layer]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/1856
  - https://github.com/vllm-project/vllm-ascend/pull/2582
variants:
  - releases: ["0.9.2"]
    fix: fix_0_9_2.py
    wraps:
      - vllm.model_executor.layers.fused_moe.layer:FusedMoE.__init__
      - vllm.model_executor.layers.fused_moe.layer:FusedMoE.forward_impl
      - vllm_ascend.distributed.communicator:NPUCommunicator.dispatch
      - vllm_ascend.distributed.communicator:NPUCommunicator.combine
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner.load_model
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner._get_forward_metadata_across_dp
      - vllm_ascend.worker.worker_v1:NPUWorker.execute_dummy_batch
      - vllm.forward_context:DPMetadata.make
    witnesses:
      # The two methods that the communicator inherits do nothing.
      - vllm.distributed.device_communicators.base_device_communicator:DeviceCommunicatorBase.dispatch
      - vllm.distributed.device_communicators.base_device_communicator:DeviceCommunicatorBase.combine
      # The experts exchange nothing, and take their limit from max_num_batched_tokens.
      - vllm_ascend.ops.common_fused_moe:forward_oot
      - vllm_ascend.ops.fused_moe:fused_experts
      # Busy and idle ranks publish their counts, and call the model on the runner's buffers.
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner._process_reqs
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner._dummy_run
  - releases: ["0.10.0"]
    fix: fix_0_10_0.py
    wraps:
      - vllm_ascend.distributed.communicator:NPUCommunicator.dispatch
      - vllm_ascend.distributed.communicator:NPUCommunicator.combine
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner.load_model
    witnesses:
      - vllm.model_executor.layers.fused_moe.layer:FusedMoE.forward_impl
      - vllm_ascend.ops.common_fused_moe:forward_oot
      - vllm_ascend.ops.fused_moe:fused_experts
      - vllm.forward_context:DPMetadata.make
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner._get_forward_metadata_across_dp_and_pad
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner._process_reqs
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner._dummy_run
expires:
  release: "0.10.1rc1"
  sources: ["0.10.1", "0.10.1.1", "0.10.2", "0.12.0"]
