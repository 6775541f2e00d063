"""A store, its questions and its witnesses, and what must hold of them after every fault."""

import os
import random
import re
from contextlib import contextmanager
from dataclasses import dataclass

from reasoning_consensus import Consensus
from reasoning_consensus.config import load_settings
from reasoning_consensus.ingest.work.runner import GROUP
from reasoning_consensus.store.database import Database
from tests.support.builders import write_lines
from tests.support.players import repairs
from tools.faults.cluster import Cluster
from tools.faults.processes import Command, until
from tools.faults.witnesses import Llm, Reader

KEY = "key-of-the-scripted-server"

_TABLE = 'model = "{}"\nendpoint = "{}"\napi_key_env = "SCRIPTED_KEY"\nconcurrency = 4\n'
_EXPIRE = """CYPHER 25 MATCH (n:Question|ConsensusRunner)
SET n.lease_until = CASE WHEN n.lease_until IS NOT NULL THEN datetime() END,
    n.until = CASE WHEN n.until IS NOT NULL THEN datetime() END"""


@dataclass(frozen=True)
class Size:
    questions: int
    outage: float  # seconds
    patient: bool  # waits for leases to expire, and has requests retried


FULL, SHORT = Size(GROUP + 2, 60, True), Size(3, 1, False)  # the first overlaps its stages


class World:
    """On the store that the environment names, which must be empty."""

    def __init__(self, folder, size, seed, disk=None):
        self.disk = disk  # the local server's, if it can be filled
        self.folder, self.size, self.chance = folder, size, random.Random(seed)
        self.environment = os.environ | {"SCRIPTED_KEY": KEY, "OMP_NUM_THREADS": "1"}
        self.lines = [repairs(f"q{number}") for number in range(size.questions)]
        self.store = Consensus()
        self.store.db_start()
        self._db = Database(load_settings())
        self.llm = Llm(lambda text: self._db.read(lambda tx: tx.run_text(text)))
        self.reader = self._cluster = None
        self._commands = []

    def __enter__(self):
        try:
            self._prepare()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self.reader:
            self.reader.stop()
        self.llm.flowing.set()
        for command in self._commands:
            command.kill()
        self.drop_cluster()
        self.llm.leave()
        self._db.close()
        self.store.close()

    @property
    def cluster(self):
        self._cluster = self._cluster or Cluster(dict(os.environ))
        return self._cluster

    def drop_cluster(self):
        if self._cluster:
            self._cluster.close()
        self._cluster = None

    def start(self, line, folder=None):
        environment = self.environment | (self.cluster.environment if "--ray" in line else {})
        self._commands.append(Command(line, environment, folder or self.folder))
        return self._commands[-1]

    def ingest(self, flags=""):
        return self.start(f"ingest questions.jsonl {flags}")

    def serve(self, flags=""):
        """The command, and its API's address."""
        server = self.start(f"serve --port 0 {flags}")
        return server, until(lambda: re.search(r"http://\S+/v1", server.err))[0]

    def moment(self):
        """A write among those of a run. The last few are left out, since their number varies."""
        return self.chance.randint(1, int(0.85 * self.writes))

    def after_kill(self):
        if not self.size.patient:
            self._db.write(lambda tx: tx.run_text(_EXPIRE))

    def leave_to_a_worker(self):
        worker = self.start("worker")
        until(lambda: "Working on" in worker.err and not self.store.status().pending_by_stage, 0.2)
        assert worker.stop() == 130, worker.err

    @contextmanager
    def trial(self):
        """From an empty store, through a fault, to the same command again."""
        self.empty()
        yield
        self._succeed(self.ingest())
        assert self._export() == self._undisturbed, "The export differs."
        self._succeed(self.start("check"))
        assert not self.llm.wasted, f"Stored replies were requested again: {self.llm.wasted}"
        assert self.reader.is_alive(), "The reader has lost the API."
        assert not self.reader.halves, f"The reader saw: {self.reader.halves[0]}"

    def empty(self):
        for collection in self.store.status().collections:
            self.store.delete(collection=collection.collection)
        self.llm.reset()

    def _prepare(self):
        write_lines(self.folder / "questions.jsonl", *self.lines)
        retries = "" if self.size.patient else "retries = 0\n"
        tables = {"big": "[[generators]]\nsamples = 2", "small": "[[generators]]\nsamples = 2"}
        tables |= {"extractor": "[extractor]", "judge": "[judge]"}
        (self.folder / "consensus.toml").write_text(
            "".join(f"{h}\n{_TABLE.format(m, self.llm.url)}{retries}" for m, h in tables.items())
        )
        run = self.ingest()
        self._succeed(run)
        self.writes, self.requests = run.writes, self.llm.requests.total()
        assert self.llm.stored() == self.llm.requests.keys(), "Some replies cannot be traced."
        self._undisturbed = self._export()
        results = {id: line["result"] for id, line in self._undisturbed.items()}
        self.reader = Reader(self.serve("--no-work")[1], results)
        self.reader.start()

    def _export(self):
        lines = {line["id"]: line for line in self.store.export()}
        for line in lines.values():
            del line["result"]["revision"]
        return lines

    def _succeed(self, command):
        assert command.wait() == 0, command.out + command.err
