"""A well-behaved script for the scripted server, in all three roles, and ways to spoil it."""

import json
import re
from collections import Counter

from reasoning_consensus.ingest.probes import QUESTION

WORDINGS = {
    "big": "The roof leaks. The landlord must repair the roof.",
    "small": "The roof is leaking. The landlord has to repair the roof.",
    "late": "The roof has a leak. The landlord is bound to repair the roof.",
}


def wanted(seen):
    """Those that the reply must have, by the request's schema or by one in its prompt."""
    _, is_there, written = seen.prompt.rpartition("JSON Schema: ")
    schema = seen.schema or (is_there and json.loads(written))
    return set(schema["properties"]) if schema else set()


def task(seen):
    asked = wanted(seen)
    if "fruit" in asked or "ready" in seen.prompt:
        return "probe"
    return "extract" if "steps" in asked else "judge" if asked & {"groups", "same"} else "sample"


def role(seen):
    """`doctor` sets the other roles' tasks too."""
    return "probe" if QUESTION.text in seen.prompt else task(seen)


def roles(server):
    return Counter(map(role, server.seen))


def numbered(prompt):
    """The quoted texts on a prompt's numbered lines."""
    return [
        json.loads(text) for text in re.findall(r'^\d+\. [^"\n]*?(".*")$', prompt, re.MULTILINE)
    ]


def step(id, sentence, text, type="Fact", support=()):
    cited = {"first_sentence": sentence, "last_sentence": sentence}
    return {"id": id, **cited, "text": text, "support": list(support), "defeats": [], "type": type}


def chain(prompt):
    """Each sentence supports the next, and the last is the conclusion."""
    *steps, last = (
        step(n, n, text, "Reasoning" if n > 1 else "Fact", [[n - 1]] if n > 1 else [])
        for n, text in enumerate(numbered(prompt), start=1)
    )
    del last["id"], last["type"]
    return {"steps": steps, "conclusion": last}


def play(seen):
    match task(seen):
        case "probe":
            return {"fruit": "quince"}
        case "sample" if role(seen) == "probe":
            return {"reasoning": "Two divides it.", "answer": "A"}
        case "sample":
            return f"{WORDINGS.get(seen.model, WORDINGS['big'])}\nAnswer: A"
        case "extract":
            return chain(seen.prompt)
    topics = ["leak" in text for text in numbered(seen.prompt)]
    if "same" in wanted(seen):
        return {"same": topics[0] == topics[1]}
    groups = [[n for n, t in enumerate(topics, start=1) if t == topic] for topic in (True, False)]
    return {"groups": [group for group in groups if len(group) > 1]}


def undecided(_):
    return "No idea."


def spoiled(when, reply, times=None):
    """`play`, but for `reply` to the first `times` requests of a role or a model, or to all."""
    left = iter(range(times or 10**9))

    def script(seen):
        if when in (role(seen), seen.model) and next(left, None) is not None:
            return reply(seen) if callable(reply) else reply
        return play(seen)

    return script


def panel(server, *generators, samples=2, **keys):
    """Arguments for Consensus: generators, an extractor and a judge, all on that server."""

    def table(model):
        return {"model": model, "endpoint": server.url, "retries": 0, **keys}

    return {
        "generators": [
            table(name) | {"samples": samples} for name in generators or ("big", "small")
        ],
        "extractor": table("extractor"),
        "judge": table("judge"),
    }


def repairs(id="q"):
    return {"id": id, "question": f"Who pays for repair {id}?", "choices": ["Landlord", "Tenant"]}
