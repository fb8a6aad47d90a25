"""Kills Tunekin at random moments, and checks that nothing is lost: `python -m benchmarks.soak`.

Each round starts from the same music and library, and kills one job outright. Then the library must
open and be consistent, the owner's data and every file's audio must be as they were, and running
the job again must give what an undisturbed run gives.
"""

import multiprocessing
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks.report import table
from tunekin import Library
from tunekin.audio.composer import write_collection
from tunekin.audio.file import AudioFile
from tunekin.library import metadata, scanning
from tunekin.library.batch import Batch

scanning.COMMIT_SECONDS = 0  # More commits, so that more kills land in one.


def scan(library: Library, music: Path, progress) -> None:
    """Some files are new, and some have moved."""
    for old, new in ((music.with_name("new"), music / "new"), (music / "rock", music / "moved")):
        if old.exists():
            old.rename(new)
    library.scan(music, jobs=1, progress=progress)


def train_tags(library: Library, music: Path, progress) -> None:
    library.train_tags(progress=progress)


def train_similarity(library: Library, music: Path, progress) -> None:
    library.train_similarity(force=True, progress=progress)


def write_tags(library: Library, music: Path, progress) -> None:
    library.write_tags(music / "techno", apply=True, replace=True, progress=progress)


def undo_tags(library: Library, music: Path, progress) -> None:
    library.undo_tags(progress=progress)


JOBS = (scan, train_tags, train_similarity, write_tags, undo_tags)


def prepare(work: Path) -> None:
    paths = write_collection(work / "music", count=40, seconds=2)
    (work / "new").mkdir()
    for path in paths[20:]:
        path.rename(work / "new" / path.name)
    with Library(work / "library") as library:
        library.scan(work / "music", jobs=1)
        for first, second, odd in zip(paths, paths[4:20], paths[1:], strict=False):
            library.answer(first, second, odd)
        for path in paths[:20]:
            library.confirm(path, path.parent.name)
        library.write_tags(work / "music/ambient", apply=True, replace=True)


def precious(library: Library, work: Path) -> tuple:
    """What no kill may change."""
    sounds = set()
    for path in work.rglob("*.flac"):
        with AudioFile(path) as audio:
            sounds.add((path.name, audio.digest(), *metadata.read(path)["title"]))
    return sounds, library.owner.labels(), library.owner.answers()


def check_consistent(library: Library) -> None:
    for db in (library.db, library.owner.db):
        assert db.value("PRAGMA integrity_check") == "ok"
    assert len(library.ids()) == len(library), "a track has no rows in the matrices"
    batch = Batch.stored(library, library.ids())
    assert batch.blocks("default").any(axis=1).all()
    assert np.diff(batch.segments("aggregate").offsets).all()
    np.testing.assert_allclose(library.vectors(), batch.current_vectors(library), atol=1e-4)
    np.testing.assert_allclose(library.blocks("scores"), batch.current_scores(library), atol=1e-4)


def outcome(library: Library, work: Path) -> dict:
    """The results of a job, and the files' tags once all writing is undone."""

    def file_tags() -> list:
        files = sorted(path for path in (work / "music").rglob("*") if path.is_file())
        with_marks = ((path, metadata.read(path)) for path in files)
        return [(path, tags.pop("tunekin", None) is None, tags) for path, tags in with_marks]

    tracks = library.at(work / "music")
    ids = [track.id for track in tracks]
    result = {"tracks": tracks, "vectors": library.vectors(ids), "files": file_tags()}
    result["scores"] = library.blocks("scores", ids)
    library.undo_tags()
    return result | {"files, undone": file_tags()}


def victim(job, work: Path, step: tuple, reached) -> None:
    """Runs a job, and tells when it has reported this progress."""
    with Library(work / "library") as library:
        if not step:
            reached.send(None)
        job(library, work / "music", lambda *report: report == step and reached.send(None))


def kill(job, work: Path, step: tuple, delay: float) -> bool:
    """Whether the job was still running when the kill came."""
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    wait, reached = context.Pipe(duplex=False)
    process = context.Process(target=victim, args=(job, work, step, reached))
    process.start()
    reached.close()
    wait.poll(None)
    time.sleep(delay)
    process.kill()
    process.join()
    assert process.exitcode != 1, f"{job.__name__} failed by itself"
    return process.exitcode != 0


def undisturbed(job, work: Path) -> tuple[list[tuple[tuple, float]], dict]:
    """Each new report of a job's progress with the seconds until the next, and its outcome."""
    with Library(work / "library") as library:
        times = {(): time.monotonic()}
        job(library, work / "music", lambda *report: times.setdefault(report, time.monotonic()))
        gaps = np.diff([*times.values(), time.monotonic()])
        return list(zip(times, gaps, strict=True)), outcome(library, work)


def soak(kills: int, folder: Path) -> Counter:
    work, pristine, rng = folder / "work", folder / "pristine", random.Random(0)
    prepare(work)
    shutil.copytree(work, pristine)
    with Library(work / "library") as library:
        kept = precious(library, work)

    def reset() -> None:
        shutil.rmtree(work)
        shutil.copytree(pristine, work)

    references, killed, jobs = {}, Counter(), cycle(JOBS)
    for job in (next(jobs) for _ in range(kills)):
        if job not in references:
            reset()
            references[job] = undisturbed(job, work)
        steps, expected = references[job]
        while True:
            reset()
            # Any two reports are as likely to have the kill between them, however close they are,
            # since the writing is done in the short stretches.
            step, seconds = rng.choice(steps)
            if kill(job, work, step, rng.uniform(0, seconds)):
                break
        with Library(work / "library") as library:
            check_consistent(library)
            assert precious(library, work) == kept
            job(library, work / "music", lambda *_: None)
            check_consistent(library)
            np.testing.assert_equal(outcome(library, work), expected)
        killed[job.__name__.replace("_", " ")] += 1
    return killed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        killed = soak(int(sys.argv[1]) if sys.argv[1:] else 100, Path(scratch).resolve())
    table(("Job", "Kills that lost nothing"), killed.items())
