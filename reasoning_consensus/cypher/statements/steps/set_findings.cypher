CYPHER 25
MATCH (q:Question {uid: $uid})
SET q.findings = $findings
