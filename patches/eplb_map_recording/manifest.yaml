id: eplb-map-recording
summary: Records the expert map atomically, also onto the file that is being read.
symptom: >
  A launch empties the file at expert_map_record_path. If that is also its expert_map_path, it
  crashes with a JSONDecodeError and the map is lost. Recordings after the first balance badly.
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
  # The first that leaves the file alone at start-up. It still writes in place.
  release: "0.14.0rc1"
