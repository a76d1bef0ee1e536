id: drafts-not-stored
summary: Puts a request's drafts into the input of the step that checks them.
symptom: >
  No draft is accepted in the step after a request has waited, as all do for each new prompt under
  vllm-ascend's own scheduler. On 0.9.2rc1 hardly any is ever accepted.
cause: >
  The runner stores drafts only for requests that have stayed in its batch, and checks whatever lies
  in their place. 0.10.0rc1 stores them in the batch's last row, which may be another request's.
  0.9.2rc1 stores none.
severity: wrong-drafts
evidence: reproduced
trigger:
  - {dense_too: true, traits: [speculation]}
upstream: []
witnesses:
  - vllm_ascend.worker.npu_input_batch:InputBatch.add_request
expires:
  no_upstream_fix: true
