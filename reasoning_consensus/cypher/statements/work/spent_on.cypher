// What each question has cost so far, and how many of its traces were sampled.
CYPHER 25
UNWIND $uids AS uid
MATCH (q:Question {uid: uid})
RETURN uid, [(q)-[:HAS_COST]->(c:Cost) | c {
  .stage, .model, .requests, .prompt_tokens, .completion_tokens, .dollars, .seconds
}] AS costs, COUNT { (q)<-[:ABOUT]-(t:Trace) WHERE t.sample IS NOT NULL } AS samples
