// No Conclusion keeps a match in another cluster.
CYPHER 25
CALL () {
  UNWIND $traces AS row
  MATCH (t:Trace {uid: row.uid})-[:HAS_STEP]->(s:Conclusion)
  USING INDEX SEEK t:Trace(uid)  // or a small store's statistics make it a scan
  MATCH (t)-[:HAS_EXTRACTION]->(e:Extraction {current: true})
  SET s += row.step, s.matched = null, e.dag = coalesce(row.dag, e.dag)
}
MATCH (q:Question {uid: $uid})<-[:ABOUT]-(:Trace)-[:HAS_STEP]->(s:Conclusion)
USING INDEX SEEK q:Question(uid)
WITH s.cluster AS cluster, collect(s) AS steps, collect(s.uid) AS uids
UNWIND steps AS s
FILTER s.matched IS NULL OR NOT s.matched IN uids
SET s.judge = $judge, s.verdict = 'answer', s.matched = null, s.similarity = null
