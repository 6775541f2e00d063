// All that sampling needs to know of the traces that are there, without their text.
CYPHER 25
MATCH (q:Question {uid: $uid})
RETURN q {
  .id, .collection, .text, .context, .choices, .open_ended, .partial, .panel_models, .panel_samples,
  .min_traces, .missing_models, .missing_samples, .missing_reasons, .erased_models, .erased_samples
} AS question, [(q)<-[:ABOUT]-(t:Trace) | [t.id, t.model, t.sample]] AS traces
