import json
import pickle
import shutil
import subprocess
import sys
from dataclasses import dataclass

import pytest

from tunekin import Library
from tunekin.audio.composer import write_collection
from tunekin.cli import run


@pytest.fixture(autouse=True)
def _never_the_real_library(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TUNEKIN_LIBRARY", str(tmp_path_factory.mktemp("default") / "library"))


@pytest.fixture(scope="session")
def music(tmp_path_factory):
    """The composer's 24 tracks, as STYLE/TITLE.flac. Shared: copy what you want to change."""
    folder = tmp_path_factory.mktemp("music").resolve()
    write_collection(folder)
    return folder


@pytest.fixture(scope="session")
def scanned(music, tmp_path_factory):
    """The folder of a closed library that has scanned `music`."""
    with Library(tmp_path_factory.mktemp("scanned")) as library:
        assert library.scan(music, jobs=1).analysed == 24
    return library.folder


@pytest.fixture
def library(scanned, tmp_path):
    """This test's own copy of that library."""
    with Library(shutil.copytree(scanned, tmp_path / "library")) as library:
        yield library


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run_cli(capsys):
    """Runs a command line in this process. The default library is a new, empty one."""

    def call(*arguments):
        capsys.readouterr()
        code = run([str(argument) for argument in arguments])
        return Result(code, *capsys.readouterr())

    return call


@pytest.fixture
def cli(run_cli, library, monkeypatch):
    """`run_cli`, with `library` as the default library."""
    monkeypatch.setenv("TUNEKIN_LIBRARY", str(library.folder))
    return run_cli


@pytest.fixture
def inline_workers(monkeypatch):
    """Runs workers' tasks in this process, saving the second that a worker takes to start."""

    def run_here(request, seconds):
        function, arguments = pickle.loads(request)
        return function(*arguments)

    monkeypatch.setattr("tunekin.library.workers._run", run_here)


@pytest.fixture
def own(inline_workers, music, library, tmp_path):
    """A folder with four of `music`'s files, one of each style, that this test may change.

    `library` holds these four and no others.
    """
    folder = tmp_path.resolve() / "own"
    folder.mkdir()
    for path in music.glob("*/* 1.flac"):
        shutil.copy(path, folder / f"{path.parent.name}.flac")
    library.scan(folder, jobs=1)
    library.forget(music)
    return folder


@pytest.fixture
def cluster():
    """A real scheduler on loopback, and two workers in processes of their own."""
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, processes=False, **options) as scheduler:
        command = [sys.executable, "-m", "dask", "worker", scheduler.scheduler_address]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        workers = [subprocess.Popen(command) for _ in range(2)]
        try:
            scheduler.wait_for_workers(2, timeout=120)
            yield scheduler, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
