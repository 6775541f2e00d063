CYPHER 25
UNWIND $uids AS uid
MATCH (q:Question {uid: uid})
RETURN uid, q {
  .id, .collection, .uid, .status, .revision, .answer, .share, .majority, .gold, .outcome,
  question: q.text, tied: coalesce(q.tied, false), majority_tied: coalesce(q.majority_tied, false),
  traces_total: COUNT { (q)<-[:ABOUT]-() }, traces_scored: coalesce(q.traces_scored, 0),
  partial: coalesce(q.partial, false), overridden: coalesce(q.overridden, false),
  .confidence, .doubt, .review
} AS summary
