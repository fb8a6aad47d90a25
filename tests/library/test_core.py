import shutil
import subprocess
import sys

import numpy as np
import pytest

from tunekin.audio.composer import compose
from tunekin.audio.encode import encode
from tunekin.errors import TunekinError
from tunekin.library import names, scores


def test_similar_is_the_plain_ranking_without_the_query(library, music):
    path = music / "rock/Rock Study 1.flac"
    distances = np.linalg.norm(library.vectors() - library.vector(path), axis=1)
    order = np.argsort(distances)[1:]
    matches = library.similar(path, n=99)
    assert [match.track.id for match in matches] == library.ids()[order].tolist()
    assert [match.distance for match in matches] == pytest.approx(distances[order], rel=1e-5)


def test_other_artists(library):
    track = library.resolve("rock study 1")
    artists = [match.track.artist for match in library.similar(track, 99, other_artists=True)]
    assert len(artists) == 22
    assert track.artist not in artists


def test_a_file_outside_the_library_is_heard_and_not_added(library, tmp_path):
    path = encode(tmp_path / "outside.mp3", compose("rock", 2).samples)
    assert library.similar(path, 1)[0].track.title == "Rock Study 3"
    tags = library.tags(path)
    assert tags.keys() == {tag.name for tag in library.vocabulary()}
    assert all(0 <= score <= 1 for score in tags.values())
    assert len(library) == 24


def test_a_file_changed_since_the_scan_is_not_taken_for_its_old_track(library, own):
    shutil.copy(own / "ambient.flac", own / "rock.flac")
    assert library.resolve(own / "rock.flac").title == "Ambient Study 1"


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("study 1", "(?s)matches several.*Ambient Study 1.*Techno Study 1"),
        ("polka", "No file or track matches"),
        ("%", "No file or track matches"),
        ("x" * 5000, "No file or track matches"),
        ("gone.mp3", "There is no file"),
        (" ", "No track was named"),
    ],
    ids=lambda value: value[:20],
)
def test_what_names_no_one_track_says_why(library, query, message):
    with pytest.raises(TunekinError, match=message):
        library.resolve(query)


def test_words_match_whatever_their_case_accents_and_order(library):
    assert library.resolve("2 STÜDY, rock").title == "Rock Study 2"
    assert names.fold("Don't_stop (é)") == names.fold("Don\u2019t stop e") == "dont stop e"


def test_find_multiplies_scores_and_obeys_corrections(library):
    wanted, unwanted = (tag.name for tag in library.vocabulary()[:2])
    fit = library.tag_scores(wanted) * (1 - library.tag_scores(unwanted))
    best, *_ = found = library.find([wanted], [unwanted], n=5)
    assert [one.score for one in found] == pytest.approx(np.sort(fit)[::-1][:5] ** 0.5, rel=1e-5)
    assert len(scores.find(library, [wanted], [], 5, among=library.ids()[:2])) == 2
    library.reject(best.track, wanted.upper())
    assert best.path not in [one.path for one in library.find([wanted], n=99)]
    assert library.tags(best.track)[wanted] == 0
    with pytest.raises(TunekinError, match=f"did you mean {wanted}"):
        library.find(wanted + "x")


SCRIPT = """
import sys, tunekin
print("started")
library = tunekin.Library(sys.argv[1])
library.scan(sys.argv[2])
library.similar("rock study 1"), library.tags("rock study 1"), library.status()
print(len(library), *{"av", "onnxruntime", "scipy", "sklearn"} & set(sys.modules))
"""


def test_a_script_needs_no_guard_and_its_queries_import_no_decoder(library, tmp_path):
    encode(tmp_path / "more/a.wav", compose("rock", 9, 3).samples)
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, tmp_path / "script.py", library.folder, tmp_path / "more"]
    assert subprocess.check_output(command, text=True).split() == ["started", "25"]


def test_an_exact_title_is_found_past_the_first_candidates(library, monkeypatch):
    monkeypatch.setattr(names, "_CANDIDATES", 3)
    sql = "UPDATE tracks SET artist = ?, title = 'Study', words = ? WHERE id = ?"
    with library.db.transaction() as db:
        db.executemany(sql, [("Aa", " aa study ", 1), ("Zz", " zz study ", 2)])
    with pytest.raises(TunekinError, match=r"(?s)matches several.*Aa - Study.*Zz - Study"):
        library.resolve("study")


def test_letters_that_unicode_keeps_whole_are_folded_too():
    assert names.fold("Røyksopp Łódź Æther") == "royksopp lodz aether"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda library: library.train_tags("Paper"), "choose from best, paper"),
        (lambda library: library.train_similarity("SVM"), "choose from best, gradient, svm"),
        (lambda library: library.adopt("tag", None), "choose from tags, similarity"),
        (lambda library: library.blocks("embeding"), "no block"),
        (lambda library: library.segments("texture"), "choose from aggregate, embedding"),
        (lambda library: library.column("genre"), "no field"),
        (lambda library: library.playlist("rock study 1", bpm=128), "is a range"),
        (lambda library: library.add_labels("nothing.csv"), "Cannot read .*nothing.csv"),
    ],
)
def test_a_slip_in_python_names_its_cause(library, call, message):
    with pytest.raises(TunekinError, match=message):
        call(library)


def test_one_tag_is_not_a_list_of_letters(library):
    assert library.find("rock", without="piano") == library.find(["rock"], without=["piano"])
