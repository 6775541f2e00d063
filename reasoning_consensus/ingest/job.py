"""What a stage is handed: one question, and the means to work on it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from reasoning_consensus.ingest.models import Models
from reasoning_consensus.records.recipes import Recipe
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.locking import Locked, change


@dataclass(frozen=True)
class Job:
    db: Database
    models: Models
    uid: str
    recipe: Recipe

    async def write(self, work: Callable[[Transaction, Locked], object]) -> None:
        """Run `work` under the question's lock, then move the question on to what it lacks."""
        await asyncio.to_thread(change, self.db, self.uid, work)
