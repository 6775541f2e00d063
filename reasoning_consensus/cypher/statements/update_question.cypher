// `causes` gathers the reasons for the next revision.
CYPHER 25
MATCH (q:Question {uid: $uid})
SET q += $properties, q.causes = q.causes + $causes
