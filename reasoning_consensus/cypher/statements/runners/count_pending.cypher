// `work` counts a question that some of its panel have sampled as that much less.
CYPHER 25
MATCH (q:Question {status: 'pending'})
WHERE q.judge IS NOT NULL
RETURN q.stage AS stage, CASE q.stage
         WHEN 'sample' THEN q.unsampled
         WHEN 'extract' THEN [q.extractor]
         WHEN 'merge' THEN [q.judge]
         ELSE []
       END AS models, count(q) AS questions, count(q.queued_at) AS queued,
       count(CASE WHEN q.budgeted THEN 1 END) AS budgeted,
       sum(CASE q.stage
         WHEN 'sample' THEN toFloat(size(q.unsampled)) / size(q.panel_models) ELSE 1.0
       END) AS work, min(q.error) AS error
