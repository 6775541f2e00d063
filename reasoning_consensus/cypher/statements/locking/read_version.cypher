// It changes with every write, so equal versions mean that nothing happened in between.
CYPHER 25
MATCH (q:Question {uid: $uid})
RETURN q.version AS version
