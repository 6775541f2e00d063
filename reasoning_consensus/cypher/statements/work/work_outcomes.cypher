CYPHER 25
UNWIND $uids AS uid
MATCH (q:Question {uid: uid})
RETURN uid, q {
  .id, .collection, .status, .stage, .error, .missing_models, .missing_samples, .missing_reasons,
  .saved_models, .saved_samples
} AS question,
[(q)<-[:ABOUT]-(t:Trace) WHERE t.discard_reason IS NOT NULL | t.discard_reason] AS discards,
COUNT { (q)-[:HAS_JUDGEMENT]->(j {model: q.judge}) WHERE j.error IS NOT NULL } AS unreadable,
COUNT { (q)<-[:ABOUT]-(t:Trace) WHERE t.sample IS NOT NULL } AS sampled
