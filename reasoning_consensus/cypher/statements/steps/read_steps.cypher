// In merging order: by trace id, then by place in the trace.
CYPHER 25
MATCH (q:Question {uid: $uid})
RETURN q {.id, .collection, .text, .context, .choices, .open_ended} AS question,
       q.version AS version, q.stage AS stage, q.findings AS findings, COLLECT {
  MATCH (q)<-[:ABOUT]-(t:Trace)-[:HAS_STEP]->(s:Step)
  RETURN [s.uid, t.id, coalesce(t.own_key, t.verdict_key), s.type, s.text, s.cluster,
          coalesce(s.embedder = q.embedder, false), s.judge IS NOT NULL, s.id,
          CASE WHEN q.open_ended AND s:Conclusion THEN t.verdict END]
  ORDER BY t.id, s.position
} AS steps
