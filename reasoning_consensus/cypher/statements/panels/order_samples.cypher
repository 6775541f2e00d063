// Undo the order of arrival: samples take their places by model and number.
// Equal texts got their ids in that order too, so their numbers are dealt out again.
CYPHER 25
MATCH (:Question {uid: $uid})<-[:ABOUT]-(t:Trace)
WHERE t.sample IS NOT NULL
WITH t ORDER BY t.position
WITH collect(t) AS traces, collect(t.position) AS positions
CALL (traces) {
  UNWIND traces AS t
  WITH t.model AS model, t.text AS text, collect(t) AS copies
  WITH copies, COLLECT {
    UNWIND copies AS t
    RETURN t {
      .sample, .seed, .temperature, .prompt, .max_tokens, .top_p, .top_k, .min_p,
      .repetition_penalty, .presence_penalty, .frequency_penalty, .reasoning_effort
    } ORDER BY t.sample
  } AS samplings
  FOREACH (i IN range(0, size(copies) - 1) | FOREACH (t IN [copies[i]] | SET t += samplings[i]))
}
WITH positions, COLLECT { UNWIND traces AS t RETURN t ORDER BY t.model, t.sample } AS traces
FOREACH (i IN range(0, size(traces) - 1) | FOREACH (t IN [traces[i]] | SET t.position = positions[i]))
