CYPHER 25
MATCH (w:Weighting {collection: $collection})
WHERE w.weighting_json IS NOT NULL
RETURN w.weighting_json AS weighting, w.seed AS seed, w.questions AS questions,
  w.created_at AS created_at
ORDER BY w.version, w.name
