// What a result says of the question and of each trace. $causes are those still to be scored.
CYPHER 25
MATCH (q:Question {uid: $uid})
SET q += $summary, q.causes = $causes, q.reviewed = coalesce(q.reviewed, false),
    q.version = randomUUID()
WITH q
UNWIND $traces AS row
MATCH (t:Trace {uid: row.uid})
SET t += row
