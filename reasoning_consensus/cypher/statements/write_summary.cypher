// What a result says of the question and of each trace.
CYPHER 25
MATCH (q:Question {uid: $uid})
SET q += $summary, q.causes = []
WITH q
UNWIND $traces AS row
MATCH (t:Trace {uid: row.uid})
SET t += row
