id: eplb-map-recording
summary: Records the expert map atomically, also onto the file that is being read.
symptom: >
  A launch empties the file at expert_map_record_path. If that is also its expert_map_path, it
  crashes with a JSONDecodeError and the map is lost. Recordings after the first balance badly.
  From 0.18.0 on the file is left alone at start-up, but a bare file name stops the server.
cause: >
  The path is tested by opening it for writing, and later written in place. While recording, the
  ranks start transfers that they never finish, and the planner takes its last recording for the
  placement that is served.
severity: crash
evidence: reproduced
trigger:
  - {eplb: [record]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5533
# Without these, what no longer stops the server would answer wrongly instead.
requires:
  - eplb-planner-failure
  - eplb-redundant-experts
witnesses:
  - eplb_updator.forward_before
  - eplb_updator.forward_end
  - eplb_updator.update_iteration
expires:
  # Still in 0.23.0. This release has dropped the code, and may not be the first to.
  release: "0.35.0rc1"
