import errno
import os
import shutil
import unicodedata
from pathlib import Path

import mutagen
import numpy as np
import pytest

from tunekin import Library
from tunekin.audio.composer import compose
from tunekin.audio.encode import encode
from tunekin.errors import TunekinError
from tunekin.library import scanning
from tunekin.library.batch import Batch
from tunekin.library.owner import Answer
from tunekin.library.records import Model


def counts(report):
    return report.analysed, report.reused, report.unchanged, report.missing, len(report.skipped)


def retag(path, **tags):
    file = mutagen.File(path)
    file.update(tags)
    file.save()


def test_a_rescan_opens_nothing_and_starts_no_worker(library, monkeypatch):
    monkeypatch.setattr(scanning, "Pool", None)
    revision = library.revision
    assert counts(library.scan()) == (0, 0, 24, 0, 0)
    assert library.revision == revision


def test_only_a_new_file_is_analysed(library, own, music):
    shutil.copy(music / "rock/Rock Study 2.flac", own / "NEW.FLAC")
    assert counts(library.scan()) == (1, 0, 4, 0, 0)


def test_moving_and_retagging_everything_analyses_nothing(library, own):
    ids, vectors = library.ids(), library.vectors()
    library.confirm(own / "rock.flac", "mine")
    moved = own.rename(own.with_name("moved"))
    for path in list(moved.iterdir()):
        retag(path, artist="Somebody " * 5000)
        path.rename(path.with_stem(f"01 {path.stem}"))
    assert counts(library.scan(moved)) == (0, 4, 0, 0, 0)
    assert np.array_equal(library.ids(), ids)
    assert np.array_equal(library.vectors(), vectors)
    assert library.resolve(moved / "01 rock.flac").artist.startswith("Somebody")
    assert library.tags(moved / "01 rock.flac")["mine"] == 1
    assert library.status().folders == [moved]


def test_two_files_that_swap_names_keep_their_analyses(library, own):
    rock = library.resolve(own / "rock.flac")
    (own / "rock.flac").rename(own / "aside")
    (own / "techno.flac").rename(own / "rock.flac")
    (own / "aside").rename(own / "techno.flac")
    assert counts(library.scan(jobs=1)) == (0, 2, 2, 0, 0)
    assert library.resolve(own / "techno.flac").id == rock.id
    assert len(library) == 4


def test_a_copy_is_listed_too_without_an_analysis(library, own):
    shutil.copy(own / "rock.flac", own / "copy.flac")
    assert counts(library.scan()) == (0, 1, 4, 0, 0)
    [match] = library.similar(own / "rock.flac", 1)
    assert (match.path, match.distance) == (own / "copy.flac", 0)


def test_other_audio_at_a_path_replaces_its_track(library, own, music):
    before = library.resolve(own / "rock.flac")
    shutil.copy(music / "ambient/Ambient Study 2.flac", own / "rock.flac")
    assert counts(library.scan()) == (1, 0, 3, 0, 0)
    assert library.resolve(own / "rock.flac").audio != before.audio
    assert len(library) == 4


@pytest.mark.parametrize("left", ["nothing", "an empty mount point"])
def test_an_unplugged_drive_removes_nothing(library, own, left):
    ids = library.ids()
    library.owner.add_answer(Answer(*library.column("audio")[:3]))
    away = own.rename(own.with_name("away"))
    if left != "nothing":
        own.mkdir()
    for _ in range(2):
        report = library.scan()
        assert counts(report) == (0, 0, 0, 4, 0)
        assert not report.failed
    assert library.search("study") == []
    away.replace(own)
    assert counts(library.scan()) == (0, 0, 4, 0, 0)
    assert np.array_equal(library.ids(), ids)
    assert library.status().answers == 1


def test_a_missing_track_leaves_results(library, own):
    (own / "rock.flac").unlink()
    library.scan()
    assert len(library.similar(own / "techno.flac")) == 2
    assert len(library.find(library.vocabulary()[0].name)) == 3


def test_an_undecodable_file_is_tried_again_when_it_or_tunekin_changes(library, own, monkeypatch):
    bad = own / "bad.mp3"
    bad.write_text("not music")
    report = library.scan()
    assert [file.path for file in report.skipped] == [bad]
    assert report.failed
    report = library.scan()
    assert (len(report.skipped), report.failed) == (1, False)
    monkeypatch.setattr("tunekin.library.ledger.__version__", "99")
    assert library.scan().failed
    encode(bad, compose("rock", 9, 3).samples)
    assert counts(library.scan()) == (1, 0, 4, 0, 0)


def deny(monkeypatch, owner, name, path):
    """Permissions do not bind root, who runs the tests in CI."""
    allowed = getattr(owner, name)

    def denied(target, *arguments, **options):
        if str(target) == str(path):
            raise PermissionError(errno.EACCES, "Permission denied")
        return allowed(target, *arguments, **options)

    monkeypatch.setattr(owner, name, denied)


def test_an_unreadable_file_is_tried_on_every_scan(library, own, music, monkeypatch):
    path = shutil.copy(music / "rock/Rock Study 2.flac", own / "locked.flac")
    with monkeypatch.context() as patch:
        deny(patch, Path, "open", path)
        for _ in range(2):
            assert "Permission denied" in library.scan().skipped[0].reason
    assert counts(library.scan()) == (1, 0, 4, 0, 0)


def test_an_unreadable_folder_is_reported_and_loses_nothing(library, own, monkeypatch):
    (own / "inner").mkdir()
    (own / "rock.flac").rename(own / "inner/rock.flac")
    library.scan()
    with monkeypatch.context() as patch:
        deny(patch, os, "scandir", own / "inner")
        report = library.scan()
    assert counts(report) == (0, 0, 3, 1, 1)
    assert (report.skipped[0].path, report.failed) == (own / "inner", False)
    assert counts(library.scan()) == (0, 0, 4, 0, 0)


def test_odd_names(library, own):
    latin = own / os.fsdecode(b"caf\xe9.flac")
    try:
        (own / "rock.flac").rename(latin)
    except OSError:
        pytest.skip("this file system takes only Unicode names")
    (own / "techno.flac").rename(own / unicodedata.normalize("NFD", "Björk.flac"))
    (own / "ambient.flac").rename(own / "http:100% #1?.flac")
    assert counts(library.scan()) == (0, 3, 1, 0, 0)
    assert library.resolve(latin).title == "Rock Study 1"
    assert library.resolve(own / unicodedata.normalize("NFC", "Björk.flac")).id


def test_whole_reads_every_segment_and_a_default_scan_stores_under_20_kb(inline_workers, tmp_path):
    def size():
        library.close()
        return sum(path.stat().st_size for path in library.folder.iterdir())

    first = encode(tmp_path / "music/0.wav", compose("rock", 0, 60).samples)
    with Library(tmp_path / "library") as library:
        library.scan(first.parent)
        assert len(library.segments("aggregate").starts) == 8
        before = size()
        for number in range(50):
            shutil.copy(first, first.with_stem(f"{number} {'a long name ' * 8}"))
        library.scan()
        assert (size() - before) / 50 < 20_000
        assert library.scan(first, whole=True).analysed == 1
        assert len(library.segments("aggregate", [library.resolve(first).id]).starts) == 12


def test_new_features_drop_old_vectors_and_models_but_no_labels(library, own, monkeypatch):
    library.confirm(own / "rock.flac", "mine")
    monkeypatch.setattr(Batch, "vectors", lambda batch, *_: batch.blocks("default"))
    library.adopt("similarity", Model({}))
    monkeypatch.setattr("tunekin.features.catalog.VERSION", "next")
    outside = encode(own.parent / "outside.wav", compose("rock", 9, 3).samples)
    with pytest.raises(TunekinError, match="another version"):
        library.similar(outside)
    report = library.scan(own / "rock.flac")
    assert (report.analysed, report.retrain) == (4, ["similarity"])
    assert (len(library), library.status().outdated) == (4, 0)
    assert counts(library.scan()) == (0, 0, 4, 0, 0)
    assert library.model("similarity") is None
    assert library.tags(own / "rock.flac")["mine"] == 1


@pytest.mark.parametrize("lost", ["computed.db", "vectors-*"])
def test_what_was_computed_can_be_lost(library, own, lost):
    library.confirm(own / "rock.flac", "mine")
    library.close()
    next(library.folder.glob(lost)).unlink()
    with Library(library.folder) as reopened:
        with pytest.raises(TunekinError, match="tunekin scan"):
            reopened.find("mine")
        assert reopened.scan(own).analysed == 4
        assert [found.path for found in reopened.find("mine")] == [own / "rock.flac"]


def test_queries_work_during_a_scan_and_a_second_scan_says_why_not(
    library, own, music, monkeypatch
):
    monkeypatch.setattr(scanning, "COMMIT_SECONDS", 0)
    sizes = set()

    def meanwhile(task, done, total):
        with Library(library.folder) as other:
            sizes.add(len(other.similar(own / "rock.flac", 50)))
            with pytest.raises(TunekinError, match="Another scan"):
                other.scan()

    library.scan(music / "ambient", jobs=1, progress=meanwhile)
    assert sizes >= {4, 5, 6, 7, 8, 9}


def test_an_interrupted_scan_keeps_its_work_and_resumes(library, own, music):
    def stop(task, done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        library.scan(music / "ambient", jobs=1, progress=stop)
    assert len(library) == 7
    report = library.scan(music / "ambient")
    assert (report.analysed + report.reused, report.unchanged) == (3, 3)


def test_forgotten_files_stay_out_until_a_scan_names_them(library, own):
    library.confirm(own / "rock.flac", "mine")
    assert library.forget(own / "rock.flac") == 1
    assert counts(library.scan()) == (0, 0, 3, 0, 0)
    assert library.scan(own / "rock.flac").analysed == 1
    assert library.tags(own / "rock.flac")["mine"] == 1
    with pytest.raises(TunekinError, match="Nothing in the library"):
        library.forget(own / "techno.flac", own / "tech")
    assert len(library) == 4


FAULTY = """
import os, signal, time
from tunekin.library.reading import read as real

def read(reading, *rest):
    if "crash" in os.path.basename(reading.file.path):
        os.kill(os.getpid(), signal.SIGTERM)
    if "hang" in os.path.basename(reading.file.path):
        time.sleep(600)
    return real(reading, *rest)
"""


def test_a_file_that_crashes_or_hangs_its_worker_is_skipped(library, music, tmp_path, monkeypatch):
    (tmp_path / "faulty.py").write_text(FAULTY)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(scanning, "read", __import__("faulty").read)
    monkeypatch.setattr(scanning, "patience", lambda size, whole: 60 if size else 0.2)
    folder = tmp_path / "more"
    encode(folder / "last.wav", compose("rock", 9, 3).samples)
    (folder / "crash.mp3").write_text("?")
    (folder / "hang.mp3").touch()
    report = library.scan(folder, jobs=1)
    assert (report.analysed, report.failed) == (1, False)
    assert [file.reason.split()[1] for file in report.skipped] == ["crashed", "hung"]
    assert library.scan(folder, jobs=1).failed
    monkeypatch.setattr(scanning, "Pool", None)
    assert len(library.scan(folder).skipped) == 2


def test_naming_a_known_folder_keeps_what_was_forgotten_in_it_and_whole(library, own):
    library.forget(own / "rock.flac")
    library.scan(whole=True)
    assert library.scan(own).tracks == 3
    assert library.known_folders() == {own: True}
    library.scan(own, whole=False)
    assert library.known_folders() == {own: False}
    assert library.scan(own / "rock.flac").tracks == 4


def test_a_cue_sheet_is_not_taken_for_a_folder(library, own):
    (sheet := own / "album.cue").touch()
    with pytest.raises(TunekinError, match="scan its folder"):
        library.scan(sheet)
    assert list(library.known_folders()) == [own]


def test_whole_holds_inside_a_folder_and_for_a_folder_inside(library, own):
    for name in ("a", "b"):
        (own / name).mkdir()
    library.scan(own / "a", whole=True)
    shutil.copy(own / "rock.flac", own / "a")
    library.scan(own)
    assert library.db.value("SELECT count(*) FROM tracks WHERE whole") == 1
    library.scan(own, whole=True)
    library.scan(own / "b")
    assert library.known_folders()[own / "b"]
