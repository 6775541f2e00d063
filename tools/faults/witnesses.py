"""The two who watch every fault: the models' server, and a reader of the API."""

import itertools
import random
import re
import threading
import time
from collections import Counter
from contextlib import suppress

import httpx2

from reasoning_consensus import ConsensusError
from tests.support.players import WORDINGS, play, role
from tests.support.scripted import ScriptedServer

_STORED = """CYPHER 25
MATCH (t:Trace) RETURN 'sample' AS role, t.seed AS seed
UNION MATCH (t:Trace)-[:HAS_EXTRACTION]->() RETURN 'extract' AS role, t.seed AS seed
UNION MATCH (j:Judgement) RETURN 'judge' AS role, j.seed AS seed"""


class Llm:
    """Its replies depend on the request alone. Asked a second time, it looks into the store."""

    def __init__(self, query):
        self._query = query
        self._server = ScriptedServer(self._reply).__enter__()
        self.url = self._server.url
        self.flowing = threading.Event()
        self.reset()

    def reset(self):
        self.requests = Counter()
        self.wasted = []
        self.hold_at = None  # from this request on, none is answered until `flowing` is set
        self._stored = set()
        self.flowing.set()

    def leave(self):
        self._server.__exit__()

    def come_back(self):
        self._server = ScriptedServer(self._reply, self._server.server_port).__enter__()

    def stored(self):
        """While Neo4j is away, what it last had."""
        with suppress(ConsensusError):
            self._stored = {tuple(row) for row in self._query(_STORED)}
        return self._stored

    def _reply(self, seen):
        kind, seed = role(seen), seen.body["seed"]
        if kind == "probe":
            return play(seen)
        key = kind, int(re.search(r"case (\d+)", seen.prompt)[1]) if kind == "extract" else seed
        with self._server.lock:
            self.requests[key] += 1
            if self.requests.total() == self.hold_at:
                self.flowing.clear()
        if self.requests[key] > 1 and key in self.stored():
            self.wasted.append(key)
        self.flowing.wait()
        time.sleep(random.uniform(0, 0.02))  # so that replies overtake each other
        if kind != "sample":
            return play(seen)
        chance = random.Random(seed)
        wording, answer = chance.choice(list(WORDINGS.values())), chance.choice("AAB")
        return f"This is case {seed}. {wording}\nAnswer: {answer}"


class Reader(threading.Thread):
    """Each consensus that it reads must be none yet, or the undisturbed one, or a sound partial."""

    def __init__(self, url, results):
        super().__init__(daemon=True)
        self.seen = Counter()
        self.halves = []
        self._url, self._results = url, results
        self._stopping = threading.Event()

    def stop(self):
        self._stopping.set()
        self.join()

    def run(self):
        with httpx2.Client(base_url=self._url, timeout=120, trust_env=False) as api:
            for id in itertools.cycle(self._results):
                if self._stopping.wait(0.03):
                    return
                response = api.get(f"/questions/{id}/consensus")
                kind = self._kind(id, response)
                self.seen[kind] += 1
                if kind == "half":
                    self.halves.append(response.text)

    def _kind(self, id, response):
        if response.status_code != 200:
            return {404: "absent", 503: "away"}.get(response.status_code, "half")
        result = response.json()
        if not result["revision"]:
            return "half" if result["answer"] or result["claims"] else "none yet"
        if result["partial"]:
            return "partial" if _hangs_together(result) else "half"
        expected = self._results[id]
        fields = expected.keys() - {"status", "revision"}
        return "whole" if all(result[name] == expected[name] for name in fields) else "half"


def _hangs_together(result):
    claims, answers = {claim["id"] for claim in result["claims"]}, result["answers"]
    proven = all(set(answer["strongest_proof"]["claims"]) <= claims for answer in answers)
    return proven and sum(answer["traces"] for answer in answers) == result["traces_scored"]
