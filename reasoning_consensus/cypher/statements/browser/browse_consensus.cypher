// Why this answer won: arrows lead from facts to the answer, and ×3 means that 3 traces argue so.
CYPHER 25
MATCH (:Question {uid: $uid})-[:HAS_ANSWER]->(:Answer {rank: 1})
      -[:HAS_PROOF]->(:Proof {kind: 'strongest'})-[:USES]->(used:Bundle)-[:SUPPORTS]->(c:Claim)
MATCH path = (premise:Claim)-[:PREMISE_OF]->(b:Bundle)-[link:SUPPORTS|DEFEATS]->(c)
WHERE b = used OR link:DEFEATS
RETURN path ORDER BY c.weight, premise.weight DESC, b.id, premise.id
