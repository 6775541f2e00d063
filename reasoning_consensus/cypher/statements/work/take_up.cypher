// A worker signs the queued questions that it is about to sample, as a run signs its own.
CYPHER 25
UNWIND $uids AS uid
MATCH (q:Question {uid: uid})
FILTER q.stage = 'sample' AND NOT $worker IN q.runs
SET q.lock = true
REMOVE q.lock
FILTER q.status = 'pending' AND NOT $worker IN q.runs
SET q.runs = q.runs + $worker
