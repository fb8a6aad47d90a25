import math
import os
import socket
import time

import numpy as np
import pytest

from tunekin import Library
from tunekin.errors import TunekinError
from tunekin.library.workers import Pool, WorkerError, parallel_map


def test_a_pool_outlives_what_its_tasks_do():
    with Pool(1) as pool:
        assert pool.submit(os.write, 1, b"noise on stdout").result() == 15
        with pytest.raises(ValueError, match=r"domain|expected"):
            pool.submit(math.sqrt, -1).result()
        with pytest.raises(WorkerError, match="crashed"):
            pool.submit(os._exit, 1).result()
        assert pool.submit(os.getenv, "OPENBLAS_NUM_THREADS").result() == "1"


def test_leaving_a_pool_does_not_wait_for_its_tasks():
    began = time.monotonic()
    with Pool(2) as pool:
        for _ in range(5):
            pool.submit(time.sleep, 600)
    assert time.monotonic() - began < 30


def test_parallel_map():
    assert dict(parallel_map(abs, [-1, -2, 3], jobs=2)) == {-1: 1, -2: 2, 3: 3}


def test_an_address_without_a_scheduler(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("tunekin.library.workers.CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(TunekinError, match="No Dask scheduler answers"):
            Pool(cluster=f"tcp://127.0.0.1:{unused.getsockname()[1]}")


def test_a_cluster_equals_a_local_scan_though_a_worker_is_killed(cluster, library, music, tmp_path):
    scheduler, workers = cluster
    address = scheduler.scheduler_address

    def kill_one(task, done, total):
        if done == 4:
            workers[0].kill()

    with Library(tmp_path / "remote") as remote:
        report = remote.scan(music, cluster=address, progress=kill_one)
        assert workers[0].wait(10)
        assert (report.analysed, report.skipped) == (24, [])
        ours, theirs = ([track.id for track in one.at(music)] for one in (library, remote))
        assert np.array_equal(remote.vectors(theirs), library.vectors(ours))
        assert remote.packed_segments(theirs) == library.packed_segments(ours)

        with pytest.raises(TunekinError, match="stopped working"):
            remote.scan(whole=True, cluster=address, progress=lambda *_: scheduler.close())
        assert len(remote) == 24
