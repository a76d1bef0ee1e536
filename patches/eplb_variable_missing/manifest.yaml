id: eplb-variable-missing
summary: Starts dynamic EPLB and recording from their settings alone.
symptom: >
  The workers stop at start-up: Can not enable dynamic_eplb when DYNAMIC_EPLB is not set. With
  expert_map_record_path they ask for EXPERT_MAP_RECORD.
cause: >
  Only these variables make vllm-ascend start workers that may have a planner process of their own.
  It reads them on import, before there are settings.
severity: crash
evidence: reproduced
trigger:
  - {traits: [eplb-variable-unset]}
upstream: []
witnesses:
  - releases: "<0.18"
    symbols:
      - vllm_ascend.eplb.core.eplb_utils:EPLBParamUtils.check_dynamic_eplb
      - vllm_ascend.eplb.core.eplb_utils:EPLBParamUtils.check_expert_map_record_path
  - releases: ">=0.18"
    symbols:
      - vllm_ascend.ascend_config:EplbConfig._validate_config
  - vllm_ascend.patch.platform.patch_multiproc_executor:AscendWorkerProc.make_worker_process
expires:
  release: "0.35.0rc1"  # it may not be the first
