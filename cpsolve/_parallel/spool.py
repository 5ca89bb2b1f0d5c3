"""Holds batches of plans on disk until their turn comes, so that memory does not grow."""

import pickle
import sqlite3
from collections.abc import Iterator

from cpsolve._parallel.part_jobs import Batch


class Spool:
    """A batch is kept until its job ends, since a job that starts again sends its plans again."""

    def __init__(self) -> None:
        # SQLite's nameless database is a temporary file that vanishes however the process ends.
        self._database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._database.executescript(
            """
            PRAGMA journal_mode = OFF;
            CREATE TABLE batch (job, part, cost, is_taken DEFAULT 0, endings);
            CREATE INDEX by_turn ON batch (is_taken, cost);
            CREATE INDEX by_job ON batch (job);
            """
        )
        self._running: set[int] = set()
        self._repeats: dict[int, set[tuple[int, ...]]] = {}

    def start(self, job: int) -> None:
        if job in self._running:
            rows = self._database.execute("SELECT endings FROM batch WHERE job = ?", (job,))
            self._repeats[job] = {ending for (blob,) in rows for ending in pickle.loads(blob)}
        self._running.add(job)

    def add(self, job: int, part: int, batch: Batch) -> None:
        repeats = self._repeats.get(job, ())
        blob = pickle.dumps([ending for ending in batch.endings if ending not in repeats])
        self._database.execute(
            "INSERT INTO batch (job, part, cost, endings) VALUES (?, ?, ?, ?)",
            (job, part, batch.cost, blob),
        )

    def end(self, job: int) -> None:
        self._running.discard(job)
        self._repeats.pop(job, None)
        self._database.execute("DELETE FROM batch WHERE job = ? AND is_taken", (job,))

    def take(self, most: float) -> Iterator[tuple[int, list[tuple[int, ...]]]]:
        """Each batch that costs at most this much, cheapest first, with the number of its part."""
        query = (
            "SELECT rowid, job, part, endings FROM batch "
            "WHERE is_taken = 0 AND cost <= ? ORDER BY cost LIMIT 1"
        )
        while rows := self._database.execute(query, (most,)).fetchall():
            row, job, part, blob = rows[0]
            change = (
                "UPDATE batch SET is_taken = 1" if job in self._running else "DELETE FROM batch"
            )
            self._database.execute(f"{change} WHERE rowid = ?", (row,))
            yield part, pickle.loads(blob)

    def close(self) -> None:
        self._database.close()
