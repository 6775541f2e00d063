// Those that failed, and those that lack samples of their own panel.
CYPHER 25
UNWIND $uids AS uid
MATCH (q:Question {uid: uid})
FILTER q.status = 'failed' OR any(model IN q.missing_models WHERE model IN q.panel_models)
RETURN uid
