// With $seconds null, give them back.
CYPHER 25
UNWIND $uids AS uid
MATCH (q:Question {uid: uid})
SET q.lock = true
REMOVE q.lock
WITH q
WHERE q.lease_owner = $owner
SET q.lease_owner = CASE WHEN $seconds IS NOT NULL THEN $owner END,
    q.lease_until = CASE WHEN $seconds IS NOT NULL THEN datetime() + duration({seconds: $seconds}) END
