id: mtp-unfinished-prompt
summary: Keeps MTP's drafts from the middle of a chunked prompt out of its last step.
symptom: >
  The step that ends a chunked prompt checks drafts that were made for another position. The answers
  stay right, but those tokens are wasted, and count as rejected.
cause: >
  The drafter drafts for every request of a step. The scheduler keeps the drafts of an unfinished
  prompt, and puts them behind its last chunk.
severity: wrong-drafts
evidence: reproduced
trigger:
  - {traits: [mtp], without: [async]}
upstream: []
witnesses:
  - runner._prepare_inputs
  - vllm.v1.core.sched.scheduler:Scheduler.update_draft_token_ids
expires:
  no_upstream_fix: true
