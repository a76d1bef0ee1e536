id: priority-queue-tie
summary: Keeps a request with n over 1 from killing an engine that schedules by priority.
symptom: >
  With --scheduling-policy priority, a request for several answers ends the engine: "'<' not
  supported between instances of 'Request' and 'Request'".
cause: >
  The queue orders by priority, then by arrival time, and then compares the requests themselves.
severity: crash
evidence: reproduced
trigger:
  - {requests: [several-answers], traits: [priority], without: [v0], dense_too: true}
upstream: []
witnesses:
  - vllm.v1.core.sched.request_queue:PriorityRequestQueue.remove_requests
expires:
  release: "0.12.0rc1"
