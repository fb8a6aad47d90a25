"""Scans and trainings, which run in the background while the page asks how they are doing."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from tunekin.errors import TunekinError
from tunekin.library.records import Progress

JobKind = Literal["scan", "tags", "similarity"]


class _Stopped(BaseException):
    """Raised from a job's progress callback, where the library expects a Ctrl-C."""


@dataclass
class Job:
    running: bool = True
    task: str = "Starting"
    done: int = 0
    total: int = 0
    error: str | None = None
    result: Any = None
    """While the job runs, that of the one before it."""
    task_began: float = field(default_factory=time.monotonic)

    @property
    def seconds_left(self) -> float | None:
        if not (self.running and 0 < self.done <= self.total):
            return None
        return (time.monotonic() - self.task_began) * (self.total / self.done - 1)


class Jobs:
    """At most one job of each kind runs at a time."""

    def __init__(self) -> None:
        self.latest: dict[JobKind, Job] = {}
        self._threads: dict[JobKind, threading.Thread] = {}
        self._lock = threading.Lock()
        self._stopping = False

    def start(self, kind: JobKind, work: Callable[[Progress], object]) -> None:
        """Does nothing while a job of this kind is running."""
        with self._lock:
            if kind in self.latest and self.latest[kind].running:
                return
            job = Job(result=self.result(kind))
            self.latest = self.latest | {kind: job}  # Readers iterate without the lock.
            self._threads[kind] = threading.Thread(target=self._run, args=(job, work), daemon=True)
            self._threads[kind].start()

    def result(self, kind: JobKind) -> Any:
        return self.latest[kind].result if kind in self.latest else None

    def stop(self) -> None:
        """Ends every job at its next report of progress. A scan keeps what it has done."""
        self._stopping = True
        for thread in list(self._threads.values()):
            thread.join()

    def _run(self, job: Job, work: Callable[[Progress], object]) -> None:
        def progress(task: str, done: int, total: int) -> None:
            if self._stopping:
                raise _Stopped
            if task != job.task:
                job.task_began = time.monotonic()
            job.task, job.done, job.total = task, done, total

        try:
            job.result = work(progress)
        except _Stopped:
            job.error = "The server was stopped."
        except (TunekinError, OSError) as error:
            job.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A background job failed.")
            job.error = "Something went wrong; the terminal that runs Tunekin has the details."
        finally:
            job.running = False
