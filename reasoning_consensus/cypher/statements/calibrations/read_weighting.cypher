CYPHER 25
MATCH (w:Weighting {uid: $uid})
RETURN w.weighting_json AS weighting
