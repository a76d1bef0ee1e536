# One entry per vllm-ascend release, oldest first. docs/matrix.md says how to add one.
#
#   pins     what its image has. pip must never resolve these for us (see pyproject.toml)
#   lock     more pins for its test stack, and the day as of which all else is resolved
#   schemas  the torch_npu on PyPI whose operators the emulator offers, if the pinned one is not there
#   roles    where the parts live that fixes and guards override
schema: 2
releases:
  - pins: {vllm: "0.9.2", vllm-ascend: "0.9.2rc1", torch: "2.5.1", torch-npu: "2.5.1.post1.dev20250619"}
    cann: "8.1.RC1"
    lock: {torchvision: "0.20.1", transformers: "4.52.4", as_of: "2025-07-20"}
    schemas: "2.5.1.post1"
    roles:
      vllm_config: vllm.config:VllmConfig
      model_config: vllm.config:ModelConfig
      worker_base: vllm.worker.worker_base:WorkerBase
      worker: vllm_ascend.worker.worker_v1:NPUWorker
      runner: vllm_ascend.worker.model_runner_v1:NPUModelRunner
      input_batch: vllm_ascend.worker.npu_input_batch:InputBatch
      moe_layer: vllm.model_executor.layers.fused_moe.layer:FusedMoE
      custom_layer: vllm_ascend.ops.fused_moe:AscendFusedMoE
      float_method: vllm_ascend.ops.fused_moe:AscendUnquantizedFusedMoEMethod
      quantized_method: vllm_ascend.quantization.quant_config:AscendFusedMoEMethod
      w8a8_method: vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicFusedMoEMethod
      w8a8_linear: vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicLinearMethod
      static_linear: vllm_ascend.quantization.w8a8:AscendW8A8LinearMethod
      quant_config: vllm_ascend.quantization.quant_config:AscendQuantConfig
      expert_selection: vllm_ascend.ops.fused_moe
      lora_wrapper: vllm_ascend.lora.punica_wrapper.punica_npu:PunicaWrapperNPU
      map_reader: vllm_ascend.ops.expert_load_balancer:ExpertLoadBalancer

  - pins: {vllm: "0.10.0", vllm-ascend: "0.10.0rc1", torch: "2.7.1", torch-npu: "2.7.1.dev20250724"}
    cann: "8.2.RC1"
    lock: {torchvision: "0.22.1", transformers: "4.53.3", as_of: "2025-08-10"}
    schemas: "2.5.1.post1"  # the closest in time: 2.7.1 came months later
    roles:
      vllm_config: vllm.config:VllmConfig
      model_config: vllm.config:ModelConfig
      worker_base: vllm.worker.worker_base:WorkerBase
      worker: vllm_ascend.worker.worker_v1:NPUWorker
      runner: vllm_ascend.worker.model_runner_v1:NPUModelRunner
      input_batch: vllm_ascend.worker.npu_input_batch:InputBatch
      moe_layer: vllm.model_executor.layers.fused_moe.layer:FusedMoE
      custom_layer: vllm_ascend.ops.fused_moe:AscendFusedMoE
      float_method: vllm_ascend.ops.fused_moe:AscendUnquantizedFusedMoEMethod
      quantized_method: vllm_ascend.quantization.quant_config:AscendFusedMoEMethod
      w8a8_method: vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicFusedMoEMethod
      w8a8_linear: vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicLinearMethod
      static_linear: vllm_ascend.quantization.w8a8:AscendW8A8LinearMethod
      quant_config: vllm_ascend.quantization.quant_config:AscendQuantConfig
      expert_selection: vllm_ascend.ops.fused_moe
      lora_wrapper: vllm_ascend.lora.punica_wrapper.punica_npu:PunicaWrapperNPU
      map_reader: vllm_ascend.ops.expert_load_balancer:ExpertLoadBalancer

  - pins: {vllm: ["0.10.1", "0.10.1.1"], vllm-ascend: "0.10.1rc1", torch: "2.7.1", torch-npu: "2.7.1.dev20250724"}
    cann: "8.2.RC1"
    lock: {torchvision: "0.22.1", transformers: "4.55.4", as_of: "2025-09-10"}
    schemas: "2.5.1.post1"
    roles:
      vllm_config: vllm.config:VllmConfig
      model_config: vllm.config:ModelConfig
      worker_base: vllm.worker.worker_base:WorkerBase
      worker: vllm_ascend.worker.worker_v1:NPUWorker
      runner: vllm_ascend.worker.model_runner_v1:NPUModelRunner
      input_batch: vllm_ascend.worker.npu_input_batch:InputBatch
      moe_layer: vllm_ascend.ops.common_fused_moe:AscendFusedMoE
      custom_layer: vllm_ascend.ops.fused_moe:AscendFusedMoE
      float_method: vllm_ascend.ops.fused_moe:AscendUnquantizedFusedMoEMethod
      quantized_method: vllm_ascend.quantization.quant_config:AscendFusedMoEMethod
      w8a8_method: vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicFusedMoEMethod
      w8a8_linear: vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicLinearMethod
      static_linear: vllm_ascend.quantization.w8a8:AscendW8A8LinearMethod
      quant_config: vllm_ascend.quantization.quant_config:AscendQuantConfig
      expert_selection: vllm_ascend.ops.layers.experts_selector
      token_dispatchers: vllm_ascend.ops.moe_dispatcher.token_dispatcher
      lora_wrapper: vllm_ascend.lora.punica_wrapper.punica_npu:PunicaWrapperNPU
      map_reader: vllm_ascend.ops.expert_load_balancer:ExpertLoadBalancer

  - pins: {vllm: "0.10.2", vllm-ascend: "0.10.2rc1", torch: "2.7.1", torch-npu: "2.7.1.dev20250724"}
    cann: "8.2.RC1"
    lock: {torchvision: "0.22.1", transformers: "4.56.1", as_of: "2025-09-30"}
    schemas: "2.5.1.post1"
    roles:
      vllm_config: vllm.config:VllmConfig
      model_config: vllm.config:ModelConfig
      worker_base: vllm.worker.worker_base:WorkerBase
      worker: vllm_ascend.worker.worker_v1:NPUWorker
      runner: vllm_ascend.worker.model_runner_v1:NPUModelRunner
      input_batch: vllm_ascend.worker.npu_input_batch:InputBatch
      moe_layer: vllm_ascend.ops.common_fused_moe:AscendFusedMoE
      shared_moe_layer: vllm_ascend.ops.common_fused_moe:AscendSharedFusedMoE
      custom_layer: vllm_ascend.ops.fused_moe:AscendFusedMoE
      float_method: vllm_ascend.ops.fused_moe:AscendUnquantizedFusedMoEMethod
      quantized_method: vllm_ascend.quantization.quant_config:AscendFusedMoEMethod
      w8a8_method: vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicFusedMoEMethod
      w8a8_linear: vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicLinearMethod
      static_linear: vllm_ascend.quantization.w8a8:AscendW8A8LinearMethod
      quant_config: vllm_ascend.quantization.quant_config:AscendQuantConfig
      expert_selection: vllm_ascend.ops.moe.experts_selector
      token_dispatchers: vllm_ascend.ops.moe.token_dispatcher
      lora_manager: vllm.lora.models:LoRAModelManager
      lora_wrapper: vllm_ascend.lora.punica_npu:PunicaWrapperNPU
      map_reader: vllm_ascend.ops.expert_load_balancer:ExpertLoadBalancer

  - pins: {vllm: "0.11.0", vllm-ascend: "0.11.0", torch: "2.7.1", torch-npu: "2.7.1"}
    cann: "8.3.RC2"
    lock: {torchvision: "0.22.1", transformers: "4.57.1", as_of: "2025-12-17"}
    schemas: "2.8.0"  # of the same day; in 2.7.1 the compiler has cut ATB's schemas up
    roles:
      vllm_config: vllm.config:VllmConfig
      model_config: vllm.config.model:ModelConfig
      worker_base: vllm.v1.worker.worker_base:WorkerBase
      worker: vllm_ascend.worker.worker_v1:NPUWorker
      runner: vllm_ascend.worker.model_runner_v1:NPUModelRunner
      input_batch: vllm_ascend.worker.npu_input_batch:InputBatch
      moe_layer: vllm_ascend.ops.common_fused_moe:AscendFusedMoE
      shared_moe_layer: vllm_ascend.ops.common_fused_moe:AscendSharedFusedMoE
      float_method: vllm_ascend.ops.common_fused_moe:AscendUnquantizedFusedMoEMethod
      quantized_method: vllm_ascend.quantization.quant_config:AscendFusedMoEMethod
      w8a8_method: vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicFusedMoEMethod
      w8a8_linear: vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicLinearMethod
      static_linear: vllm_ascend.quantization.w8a8:AscendW8A8LinearMethod
      quant_config: vllm_ascend.quantization.quant_config:AscendQuantConfig
      expert_selection: vllm_ascend.ops.moe.experts_selector
      token_dispatchers: vllm_ascend.ops.moe.token_dispatcher
      comm_method: vllm_ascend.ops.moe.moe_comm_method:MoECommMethod
      expert_mlp: vllm_ascend.ops.moe.moe_mlp
      lora_manager: vllm.lora.models:LoRAModelManager
      lora_wrapper: vllm_ascend.lora.punica_npu:PunicaWrapperNPU
      map_reader: vllm_ascend.ops.expert_load_balancer:ExpertLoadBalancer
      eplb_adaptor: vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor
      eplb_updator: vllm_ascend.eplb.eplb_updator:EplbUpdator
      eplb_loader: vllm_ascend.eplb.core.eplb_device_transfer_loader:D2DExpertWeightLoader
      eplb_planner: vllm_ascend.eplb.core.eplb_worker:EplbWorker
      eplb_process: vllm_ascend.eplb.core.eplb_worker:EplbProcess

  - pins: {vllm: "0.12.0", vllm-ascend: "0.12.0rc1", torch: "2.8.0", torch-npu: "2.8.0"}
    cann: "8.3.RC2"
    lock: {torchvision: "0.23.0", transformers: "4.57.1", as_of: "2025-12-20"}
    roles:
      vllm_config: vllm.config.vllm:VllmConfig
      model_config: vllm.config.model:ModelConfig
      worker_base: vllm.v1.worker.worker_base:WorkerBase
      worker: vllm_ascend.worker.worker_v1:NPUWorker
      runner: vllm_ascend.worker.model_runner_v1:NPUModelRunner
      input_batch: vllm_ascend.worker.npu_input_batch:InputBatch
      moe_layer: vllm_ascend.ops.fused_moe.fused_moe:AscendFusedMoE
      shared_moe_layer: vllm_ascend.ops.fused_moe.fused_moe:AscendSharedFusedMoE
      float_method: vllm_ascend.ops.fused_moe.fused_moe:AscendUnquantizedFusedMoEMethod
      quantized_method: vllm_ascend.quantization.quant_config:AscendFusedMoEMethod
      w8a8_method: vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicFusedMoEMethod
      w8a8_linear: vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicLinearMethod
      static_linear: vllm_ascend.quantization.w8a8:AscendW8A8LinearMethod
      quant_config: vllm_ascend.quantization.quant_config:AscendQuantConfig
      expert_selection: vllm_ascend.ops.fused_moe.experts_selector
      token_dispatchers: vllm_ascend.ops.fused_moe.token_dispatcher
      comm_method: vllm_ascend.ops.fused_moe.moe_comm_method:MoECommMethod
      expert_mlp: vllm_ascend.ops.fused_moe.moe_mlp
      lora_manager: vllm.lora.models:LoRAModelManager
      lora_wrapper: vllm_ascend.lora.punica_npu:PunicaWrapperNPU
      map_reader: vllm_ascend.ops.expert_load_balancer:ExpertLoadBalancer
      eplb_adaptor: vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor
      eplb_updator: vllm_ascend.eplb.eplb_updator:EplbUpdator
      eplb_loader: vllm_ascend.eplb.core.eplb_device_transfer_loader:D2DExpertWeightLoader
      eplb_planner: vllm_ascend.eplb.core.eplb_worker:EplbWorker
      eplb_process: vllm_ascend.eplb.core.eplb_worker:EplbProcess

  - pins: {vllm: "0.13.0", vllm-ascend: "0.13.0", torch: "2.8.0", torch-npu: "2.8.0.post2"}
    cann: "8.5.0"
    lock: {torchvision: "0.23.0", transformers: "4.57.6", triton: "3.6.0", as_of: "2026-02-06"}
    roles:
      vllm_config: vllm.config.vllm:VllmConfig
      model_config: vllm.config.model:ModelConfig
      worker_base: vllm.v1.worker.worker_base:WorkerBase
      worker: vllm_ascend.worker.worker:NPUWorker
      runner: vllm_ascend.worker.model_runner_v1:NPUModelRunner
      input_batch: vllm.v1.worker.gpu_input_batch:InputBatch
      moe_layer: vllm_ascend.ops.fused_moe.fused_moe:AscendFusedMoE
      shared_moe_layer: vllm_ascend.ops.fused_moe.fused_moe:AscendSharedFusedMoE
      float_method: vllm_ascend.ops.fused_moe.fused_moe:AscendUnquantizedFusedMoEMethod
      quantized_method: vllm_ascend.quantization.quant_config:AscendFusedMoEMethod
      w8a8_method: vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicFusedMoEMethod
      w8a8_linear: vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicLinearMethod
      static_linear: vllm_ascend.quantization.w8a8:AscendW8A8LinearMethod
      quant_config: vllm_ascend.quantization.quant_config:AscendQuantConfig
      expert_selection: vllm_ascend.ops.fused_moe.experts_selector
      token_dispatchers: vllm_ascend.ops.fused_moe.token_dispatcher
      comm_method: vllm_ascend.ops.fused_moe.moe_comm_method:MoECommMethod
      expert_mlp: vllm_ascend.ops.fused_moe.moe_mlp
      lora_manager: vllm.lora.model_manager:LoRAModelManager
      lora_wrapper: vllm_ascend.lora.punica_npu:PunicaWrapperNPU
      eplb_adaptor: vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor
      eplb_updator: vllm_ascend.eplb.eplb_updator:EplbUpdator
      eplb_loader: vllm_ascend.eplb.core.eplb_device_transfer_loader:D2DExpertWeightLoader
      eplb_planner: vllm_ascend.eplb.core.eplb_worker:EplbWorker
      eplb_process: vllm_ascend.eplb.core.eplb_worker:EplbProcess

  - pins: {vllm: "0.18.0", vllm-ascend: "0.18.0", torch: "2.9.0", torch-npu: "2.9.0.post1"}
    cann: "8.5.1"
    lock: {torchvision: "0.24.0", transformers: "4.57.6", triton: "3.6.0", as_of: "2026-05-01"}
    schemas: "2.9.0"  # the image's is built from git
    roles:
      vllm_config: vllm.config.vllm:VllmConfig
      model_config: vllm.config.model:ModelConfig
      worker_base: vllm.v1.worker.worker_base:WorkerBase
      worker: vllm_ascend.worker.worker:NPUWorker
      runner: vllm_ascend.worker.model_runner_v1:NPUModelRunner
      input_batch: vllm.v1.worker.gpu_input_batch:InputBatch
      drafter: vllm_ascend.spec_decode.eagle_proposer:SpecDecodeBaseProposer
      moe_layer: vllm_ascend.ops.fused_moe.fused_moe:AscendFusedMoE
      shared_moe_layer: vllm_ascend.ops.fused_moe.fused_moe:AscendSharedFusedMoE
      float_method: vllm_ascend.ops.fused_moe.fused_moe:AscendUnquantizedFusedMoEMethod
      quantized_method: vllm_ascend.quantization.method_adapters:AscendFusedMoEMethod
      w8a8_method: vllm_ascend.quantization.methods.w8a8_dynamic:AscendW8A8DynamicFusedMoEMethod
      w8a8_linear: vllm_ascend.quantization.methods.w8a8_dynamic:AscendW8A8DynamicLinearMethod
      static_linear: vllm_ascend.quantization.methods.w8a8_static:AscendW8A8LinearMethod
      quant_config: vllm_ascend.quantization.modelslim_config:AscendModelSlimConfig
      expert_selection: vllm_ascend.ops.fused_moe.experts_selector
      token_dispatchers: vllm_ascend.ops.fused_moe.token_dispatcher
      comm_method: vllm_ascend.ops.fused_moe.moe_comm_method:MoECommMethod
      expert_mlp: vllm_ascend.ops.fused_moe.moe_mlp
      lora_manager: vllm.lora.model_manager:LoRAModelManager
      lora_wrapper: vllm_ascend.lora.punica_npu:PunicaWrapperNPU
      eplb_adaptor: vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor
      eplb_updator: vllm_ascend.eplb.eplb_updator:EplbUpdator
      eplb_loader: vllm_ascend.eplb.core.eplb_device_transfer_loader:D2DExpertWeightLoader
      eplb_planner: vllm_ascend.eplb.core.eplb_worker:EplbWorker
      eplb_process: vllm_ascend.eplb.core.eplb_worker:EplbProcess

  - pins: {vllm: "0.23.0", vllm-ascend: ["0.23.0", "0.23.0.post1"], torch: "2.10.0", torch-npu: "2.10.0.post4"}
    cann: "9.1.0"
    lock: {torchvision: "0.25.0", transformers: "5.5.4", triton: "3.6.0", as_of: "2026-08-18"}
    roles:
      vllm_config: vllm.config.vllm:VllmConfig
      model_config: vllm.config.model:ModelConfig
      worker_base: vllm.v1.worker.worker_base:WorkerBase
      worker: vllm_ascend.worker.worker:NPUWorker
      runner: vllm_ascend.worker.model_runner_v1:NPUModelRunner
      input_batch: vllm.v1.worker.gpu_input_batch:InputBatch
      drafter: vllm_ascend.spec_decode.llm_base_proposer:AscendSpecDecodeBaseProposer
      moe_layer: vllm_ascend.ops.fused_moe.fused_moe_0_23_0:AscendFusedMoE
      float_method: vllm_ascend.ops.fused_moe.fused_moe:AscendUnquantizedFusedMoEMethod
      quantized_method: vllm_ascend.quantization.method_adapters:AscendFusedMoEMethod
      w8a8_method: vllm_ascend.quantization.methods.w8a8_dynamic:AscendW8A8DynamicFusedMoEMethod
      w8a8_linear: vllm_ascend.quantization.methods.w8a8_dynamic:AscendW8A8DynamicLinearMethod
      static_linear: vllm_ascend.quantization.methods.w8a8_static:AscendW8A8LinearMethod
      quant_config: vllm_ascend.quantization.modelslim_config:AscendModelSlimConfig
      expert_selection: vllm_ascend.ops.fused_moe.experts_selector
      token_dispatchers: vllm_ascend.ops.fused_moe.token_dispatcher
      comm_method: vllm_ascend.ops.fused_moe.moe_comm_method:MoECommMethod
      expert_mlp: vllm_ascend.ops.fused_moe.moe_mlp
      lora_manager: vllm.lora.model_manager:LoRAModelManager
      lora_wrapper: vllm_ascend.lora.punica_npu:PunicaWrapperNPU
      eplb_adaptor: vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor
      eplb_updator: vllm_ascend.eplb.eplb_updator:EplbUpdator
      eplb_loader: vllm_ascend.eplb.core.eplb_device_transfer_loader:D2DExpertWeightLoader
      eplb_planner: vllm_ascend.eplb.core.eplb_worker:EplbWorker
      eplb_process: vllm_ascend.eplb.core.eplb_worker:EplbProcess
