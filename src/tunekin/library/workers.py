"""Running functions in single-threaded processes, here or on a Dask cluster.

A process is a fresh interpreter that imports only what its tasks name, so the caller's script needs
no `if __name__` guard. Each is watched by a thread of its own: if it crashes or hangs, only its
task fails, and the next task gets a new process. (The standard pools break as a whole instead.)
"""

import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, suppress
from typing import IO, Any, Self, TypeVar, cast

from tunekin.errors import TunekinError

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 10
_THREAD_LIMITS = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
# Left alone, glibc hands each track's arrays back to the system and faults them in again for the
# next, which takes a quarter of a scan's time.
_KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(256 << 20), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}
_local = threading.local()


class WorkerError(TunekinError):
    """A task's process crashed, or ran out of time."""


class _Worker:
    """One process, started when first needed and again after it has died."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def call(self, request: bytes, seconds: float | None) -> Any:
        for _ in range(2):  # The first death may be no fault of the task's.
            if self._closed:
                break
            process = self._process = self._process or _start()
            if self._closed:  # While the process was starting, so `interrupt` may have missed it.
                break
            expired = threading.Event()
            timer = threading.Timer(seconds or threading.TIMEOUT_MAX, _expire, (process, expired))
            timer.start()
            try:
                _send(cast(IO[bytes], process.stdin), request)
                failed, result = pickle.loads(pickle.load(cast(IO[bytes], process.stdout)))
            except (OSError, EOFError, pickle.UnpicklingError):
                self.stop()
                if expired.is_set():
                    raise WorkerError("it hung the worker process") from None
                continue
            finally:
                timer.cancel()
            if failed:
                raise result
            return result
        raise WorkerError("it crashed the worker process")

    def interrupt(self) -> None:
        """May be called from any thread."""
        self._closed = True
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()
            process.wait()


def _expire(process: "subprocess.Popen[bytes]", expired: threading.Event) -> None:
    expired.set()
    process.kill()


def _start() -> "subprocess.Popen[bytes]":
    environment = _KEEP_MEMORY | os.environ | {f"{name}_THREADS": "1" for name in _THREAD_LIMITS}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def _send(pipe: IO[bytes], message: bytes) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def serve() -> None:
    """A worker's life. It ends when its parent's pipe closes, even in the middle of a task."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000)  # Its imports make many objects and no garbage.
    asked, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(asked))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            function, arguments = pickle.loads(requests.get())
            reply = pickle.dumps((False, function(*arguments)))
        except Exception as error:
            reply = pickle.dumps((True, error))
        _send(replies, reply)


def _run(request: bytes, seconds: float | None) -> Any:
    """Runs a task in this thread's process, be the thread ours or a Dask worker's."""
    if not hasattr(_local, "worker"):
        _local.worker = _Worker()
    return _local.worker.call(request, seconds)


def _run_each(requests: list[tuple[bytes, float]]) -> list[Any]:
    results = []
    for request in requests:
        try:
            results.append(_run(*request))
        except WorkerError as error:
            results.append(error)
    return results


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Pool:
    """`jobs` processes here (default: one a core), or those of the cluster at an address."""

    def __init__(self, jobs: int | None = None, cluster: str | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise TunekinError(f"Work cannot be done in {jobs} processes; ask for one or more.")
        self._workers: list[_Worker] = []
        self._exits = ExitStack()
        self.size = jobs or cores()
        self.cluster = cluster
        self._executor: Executor
        if cluster:
            client = self._exits.enter_context(_connect(cluster))
            self.size = max(sum(client.nthreads().values()), self.size)
            self._executor = client.get_executor(pure=False)
        else:
            self._executor = ThreadPoolExecutor(self.size, initializer=self._enlist)
            self._exits.callback(self._dismiss)

    def _enlist(self) -> None:
        _local.worker = _Worker()
        self._workers.append(_local.worker)

    def _dismiss(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.interrupt()
        self._executor.shutdown()
        for worker in self._workers:
            worker.stop()

    def submit(
        self, function: Callable[..., R], *arguments: object, seconds: float | None = None
    ) -> Future[R]:
        """`function` must be importable by name. Its future may raise `WorkerError`."""
        return self._executor.submit(_run, pickle.dumps((function, arguments)), seconds)

    def submit_each(
        self, function: Callable[..., R], calls: Iterable[tuple[tuple[object, ...], float]]
    ) -> Future[list[R | WorkerError]]:
        """Several calls, each with its arguments and its seconds, at the cost of one task."""
        requests = [(pickle.dumps((function, arguments)), seconds) for arguments, seconds in calls]
        return self._executor.submit(_run_each, requests)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._exits.close()
        if self.cluster and error:
            from distributed import KilledWorker
            from distributed.client import ClosedClientError

            if isinstance(error, CancelledError | KilledWorker | ClosedClientError):
                raise TunekinError(
                    f"The cluster at {self.cluster} stopped working; start it and run this again."
                ) from error


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise TunekinError("A cluster needs Dask; run `pip install 'dask[distributed]'`.") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise TunekinError(f"No Dask scheduler answers at {address}; check it.") from error
    try:
        client.wait_for_workers(1, timeout=30)
    except TimeoutError:
        client.close()  # type: ignore[no-untyped-call]
        raise TunekinError(f"The cluster at {address} has no workers; start some.") from None
    return client


def parallel_map(
    function: Callable[[T], R],
    items: Iterable[T],
    *,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Iterator[tuple[T, R]]:
    """Each item with its result, in the order in which they finish."""
    with Pool(jobs, cluster) as pool:
        futures = {pool.submit(function, item): item for item in items}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()
