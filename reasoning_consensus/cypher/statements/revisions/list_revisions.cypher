CYPHER 25
MATCH (:Question {uid: $uid})-[:HAS_REVISION]->(r:Revision)
WHERE r.result IS NOT NULL AND r.number > $after
RETURN r {
  .cause, .software_version, .answer, .share, .confidence, .majority,
  .weighting, .weighting_version, .rule, .traces_scored,
  revision: r.number, revised_at: r.created_at
} AS revision
ORDER BY r.number
LIMIT $limit
