"""Running the stages, in this process or on Ray. `runner.py` has the one loop that does it."""

import os
from collections.abc import Sequence

from reasoning_consensus.ingest.roster import Models
from reasoning_consensus.ingest.work.heartbeat import Heartbeat
from reasoning_consensus.ingest.work.runner import Runner
from reasoning_consensus.llm.ledger import Ledger
from reasoning_consensus.records.reports import Progress
from reasoning_consensus.store.work import Queue


async def run_stages(
    models: Models,
    heartbeat: Heartbeat,
    ledger: Ledger,
    uids: Sequence[str],
    progress: Progress | None = None,
    queue: Queue | None = None,
) -> None:
    """As `Runner.run`. The ledger then tells what was spent, and what stopped the work."""
    if models.settings.ray:
        # Ray reads this as it is imported. Its handler aborts the process 3 s after a SIGTERM,
        # which is too soon to stop the runners.
        os.environ.setdefault("RAY_DISABLE_FAILURE_SIGNAL_HANDLER", "1")
        from reasoning_consensus.ingest.work.ray_cluster import run_on_ray

        with heartbeat.busy():
            await run_on_ray(models, heartbeat.attendant, ledger, uids, progress, queue)
    else:
        await Runner(models, heartbeat, heartbeat.attendant, ledger, queue).run(uids, progress)
