// What each finished question has cost, and the lengths that stand in where nothing was counted.
CYPHER 25
UNWIND $uids AS uid
MATCH (q:Question {uid: uid})
USING INDEX q:Question(uid)  // or the planner may start from the index of statuses
FILTER q.status = 'done'
RETURN uid, coalesce(q.open_ended, false) AS open_ended,
reduce(n = size(q.text), part IN coalesce(q.choices, []) + [coalesce(q.context, '')] | n + size(part)) AS length,
COLLECT {
  MATCH (q)<-[:ABOUT]-(t:Trace)
  WITH t.model AS model, count(t) AS traces, sum(size(t.text)) AS length
  RETURN [model, traces, length] ORDER BY model
} AS written, COLLECT {
  MATCH (q)-[:HAS_COST]->(c:Cost)
  RETURN c {.stage, .model, .requests, .prompt_tokens, .completion_tokens, .dollars} ORDER BY c.uid
} AS costs
