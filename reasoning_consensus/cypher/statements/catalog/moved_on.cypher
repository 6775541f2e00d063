// Those that no longer stand as they did, or are gone.
CYPHER 25
UNWIND $states AS state
OPTIONAL MATCH (q:Question {uid: state[0]})
FILTER q IS NULL OR [q.status, coalesce(q.stage, ''), coalesce(q.error, '')] <> state[1..]
RETURN state[0] AS uid
