"""A scan: workers read the files, and this process alone writes the library, a batch at a time."""

import os
import queue
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import islice

from tunekin.library import ledger, models, names, planning
from tunekin.library.reading import Reading, patience, read
from tunekin.library.records import Progress
from tunekin.library.schema import MISSING, PRESENT, REPLACED
from tunekin.library.status import Skipped, skipped
from tunekin.library.store import Store, StrPath
from tunekin.library.workers import Pool, WorkerError

COMMIT_SECONDS = 1.0
CLUSTER_TASK_FILES = 32
"""Dask spends milliseconds on a task, which would hold a large cluster back at one file each."""
_Step = tuple[Reading, frozenset[str] | None]


@dataclass(frozen=True)
class ScanReport:
    tracks: int
    """In the whole library, afterwards."""
    analysed: int
    reused: int
    """Tracks that were moved, copied or retagged, and so needed no analysis."""
    unchanged: int
    """Files that were not opened."""
    missing: int
    skipped: list[Skipped]
    """Every skipped file in the scanned folders, by this scan or an earlier one."""
    failed: bool
    """Whether it tried some files and could read none."""
    retrain: list[str]
    """The kinds of the owner's models that were dropped, because the features have changed."""
    seconds: float


def scan(
    store: Store,
    given: Sequence[StrPath],
    *,
    whole: bool | None,
    jobs: int | None,
    cluster: str | None,
    progress: Progress,
) -> ScanReport:
    began = time.monotonic()
    with ledger.scan_lock(store):
        folders = planning.choose_folders(store, given, whole)
        matrices = store.setup().matrices
        retrain = models.prepare(store)
        if store.setup().matrices != matrices:  # Every analysis was dropped, in every folder.
            folders = store.known_folders() | folders
        plan = planning.plan(store, folders, progress)
        counts: Counter[str] = Counter()
        if plan.todo:
            with Pool(jobs, cluster) as pool:
                counts = take_in(store, _readings(store, pool, plan.todo), len(plan.todo), progress)
        _tidy(store)
    analysed, reused = counts["analysed"], counts["reused"]
    tried = plan.todo or (plan.barred and not plan.unchanged)
    return ScanReport(
        tracks=len(store),
        analysed=analysed,
        reused=reused,
        unchanged=plan.unchanged,
        missing=store.db.value(f"SELECT count(*) FROM tracks WHERE state = {MISSING}"),
        skipped=[s for s in skipped(store) if any(map(s.path.is_relative_to, folders))],
        failed=bool(tried) and not analysed + reused,
        retrain=retrain,
        seconds=time.monotonic() - began,
    )


def take_in(
    store: Store, readings: Iterator[Reading | None], total: int, progress: Progress
) -> Counter[str]:
    """Commits what has come about once a second, and also when interrupted."""
    counts: Counter[str] = Counter()
    waiting: list[Reading] = []
    done, due = 0, time.monotonic() + COMMIT_SECONDS
    try:
        for reading in readings:
            if reading:
                waiting.append(reading)
                done += 1
            if waiting and (time.monotonic() > due or len(waiting) >= 1024):
                counts += ledger.enter(store, waiting)
                waiting, due = [], time.monotonic() + COMMIT_SECONDS
            progress("Listening", done, total)
    finally:
        if waiting:
            counts += ledger.enter(store, waiting)
    return counts


def _readings(store: Store, pool: Pool, todo: Sequence[Reading]) -> Iterator[Reading | None]:
    """Finished readings; or None now and then, so that the caller can commit and be stopped.

    A file is first only identified, since its audio may be known under another path. In an empty
    library none can be, and the two steps are one.
    """
    version = store.setup().version
    first_step = None if store.db.value("SELECT 1 FROM tracks LIMIT 1") else frozenset[str]()
    finished: queue.SimpleQueue[Future[list[Reading | WorkerError]]] = queue.SimpleQueue()
    running: dict[Future[list[Reading | WorkerError]], list[_Step]] = {}

    def submit(steps: list[_Step]) -> None:
        calls = (
            ((reading, version, known), patience(reading.file.size, reading.whole))
            for reading, known in steps
        )
        future = pool.submit_each(read, calls)
        running[future] = steps
        future.add_done_callback(finished.put)

    size = min(CLUSTER_TASK_FILES, 1 + len(todo) // (8 * pool.size)) if pool.cluster else 1
    tasks = (todo[start : start + size] for start in range(0, len(todo), size))
    while True:
        for task in islice(tasks, 8 * pool.size - len(running)):
            submit([(reading, first_step) for reading in task])
        if not running:
            return
        try:
            future = finished.get(timeout=0.2)
        except queue.Empty:
            yield None
            continue
        again: list[_Step] = []
        for (asked, known), result in zip(running.pop(future), future.result(), strict=True):
            if isinstance(result, WorkerError):
                yield _failed(store, asked, str(result))
            elif known is None and len(has := ledger.analysed(store, result)) < len(result.tracks):
                again.append((result, has))
            else:
                yield result
        if again:
            submit(again)


def _failed(store: Store, reading: Reading, problem: str) -> Reading:
    """A stalled drive looks like a hung decoder, so the next scan gives the file one more try.

    Until some file has been analysed the fault may be the machine's, and every scan tries again.
    """
    sql = "SELECT 1 FROM skipped WHERE path = ? AND reason = ?"
    again = store.db.value(sql, os.fsencode(reading.file.path), problem)
    proven = store.db.value(f"SELECT 1 FROM tracks WHERE state = {PRESENT} LIMIT 1")
    return Reading(reading.file, reading.whole, problem=problem, retry=not (again and proven))


def _tidy(store: Store) -> None:
    """Drops the audio that no path holds any more, and the folders that were moved away."""
    with store.db.transaction() as db:
        db.execute(f"DELETE FROM tracks WHERE state = {REPLACED}")
        for folder in store.known_folders():
            where, parameters = names.below(folder)
            used = store.db.value(f"SELECT 1 FROM tracks WHERE {where} LIMIT 1", *parameters)
            if not used and not os.path.lexists(folder):
                db.execute("DELETE FROM folders WHERE path = ?", (os.fsencode(folder),))
