// With the models that each question's recipe names for its next stage.
CYPHER 25
UNWIND $uids AS uid
MATCH (q:Question {uid: uid})
USING INDEX q:Question(uid)  // or the planner may start from the index of statuses
FILTER q.status = 'pending'
RETURN uid, q.stage AS stage, coalesce(q.lease_until > datetime(), false) AS leased,
       q.queued_at IS NOT NULL AS queued,
       coalesce(q.deaths, 0) + CASE WHEN q.lease_until <= datetime() THEN 1 ELSE 0 END AS deaths,
       q.stage = 'sample' AND q.min_traces IS NOT NULL AS by_trust,
       CASE q.stage
         WHEN 'sample' THEN q.unsampled
         WHEN 'extract' THEN [q.extractor]
         WHEN 'embed' THEN [q.embedder]
         WHEN 'merge' THEN [q.judge]
         ELSE ['']
       END AS models
