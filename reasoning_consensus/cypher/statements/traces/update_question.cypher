// `causes` gathers the reasons for the next revision. New metadata replaces the old flat fields.
CYPHER 25
MATCH (q:Question {uid: $uid})
FOREACH (key IN [key IN keys(q) WHERE key STARTS WITH 'meta_' AND 'metadata' IN keys($properties)] |
  REMOVE q[key])
SET q += $properties, q.causes = q.causes + $causes
