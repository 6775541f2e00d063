CYPHER 25
MATCH (q:Question {uid: $uid})
RETURN q {.context, .choices, .stage, .error, .attempts, .created_at} AS state
