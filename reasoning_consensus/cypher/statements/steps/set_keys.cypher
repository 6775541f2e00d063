// An extraction that was made for a verdict still serves it under its new key.
CYPHER 25
MATCH (q:Question {uid: $uid})
SET q.gold_key = $gold_key
WITH q
UNWIND $traces AS row
MATCH (t:Trace {uid: row.uid})
SET t.verdict_key = row.new, t.own_key = null
WITH t, row
MATCH (t)-[:HAS_EXTRACTION]->(e:Extraction)
WHERE e.current OR e.verdict_key = row.old
SET e.verdict_key = row.new
