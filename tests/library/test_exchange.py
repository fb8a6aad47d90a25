import csv
import shutil

import numpy as np
import pytest
from mutagen.flac import FLAC

from tunekin import Library
from tunekin.errors import TunekinError
from tunekin.library.owner import Answer, Label, Triplet
from tunekin.library.tagging.training import _has_table

FORMULA = '=HYPERLINK("x"), 静'


def given(library):
    answers = [(x.first, x.second, x.odd, x.time) for x in library.owner.answers()]
    return library.owner.labels(), answers, library.owner.triplets()


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def taught(library, own):
    a, b, c, d = (track.audio for track in library.tracks())
    labels = [Label(a, FORMULA, "confirmed"), Label("gone", "x", "rejected")]
    library.owner.add_labels([*labels, Label(b, "'+1;@x", "given", "table:/a, b")])
    library.reject(library.tracks()[1], "calm")
    for answer in (Answer(a, b, c, 1.7e9 + 0.1), Answer(a, b, c, 1.7e9 + 0.3), Answer(d, b, a)):
        library.owner.add_answer(answer)
    library.owner.add_triplets([Triplet(a, b, c, 1.125, "t"), *[Triplet(d, a, b, 1 / 3)] * 2])
    return library


def test_everything_given_reaches_another_library_once(taught, own, tmp_path, run_cli):
    assert run_cli("export", tmp_path / "out", "--library", taught.folder).code == 0
    with Library(tmp_path / "other") as other:
        other.scan(own.rename(tmp_path / "moved"), jobs=1)
        added = run_cli("import", tmp_path / "out", "--library", other.folder, "--json").json
        assert added == {"labels": 4, "answers": 3, "triplets": 3, "waiting": 1, "unmatched": []}
        again = other.import_(tmp_path / "out")
        assert (again.labels, again.answers, again.triplets) == (0, 0, 0)
        assert given(other) == given(taught)


def test_an_import_may_come_before_the_scan(taught, tmp_path):
    taught.export(tmp_path / "out")
    with Library(tmp_path / "other") as other:
        assert other.import_(tmp_path / "out").waiting == 5
        assert given(other) == given(taught)


def test_computed_files_share_their_rows_and_text_stays_text(library, own, tmp_path):
    file = FLAC(own / "rock.flac")
    file["title"] = FORMULA
    file.save()
    library.scan(jobs=1)
    assert library.export(tmp_path / "out")["vectors.npy"] == 4
    tracks, tags = rows(tmp_path / "out/tracks.csv"), rows(tmp_path / "out/tags.csv")
    assert f"'{FORMULA}" in [row["title"] for row in tracks]
    for track, scores, vector in zip(
        tracks, tags, np.load(tmp_path / "out/vectors.npy"), strict=True
    ):
        assert scores.pop("path") == track["path"]
        assert (vector == library.vector(track["path"])).all()
        expected = pytest.approx(library.tags(track["path"]), abs=1e-4)
        assert {tag: float(score) for tag, score in scores.items()} == expected


def test_an_earlier_export_is_not_replaced_unasked(library, tmp_path):
    library.export(tmp_path / "out")
    with pytest.raises(TunekinError, match="--force"):
        library.export(tmp_path / "out")
    assert library.export(tmp_path / "out", force=True)["tracks.csv"] == 24


def test_a_typed_table_goes_by_paths(library, own, tmp_path):
    table = tmp_path / "typed.csv"
    table.write_text("Odd;First;Second\nrock.flac;techno.flac;own\\ambient.flac\na;b;c\n")
    added = library.import_(table)
    assert added.unmatched == ["typed.csv, row 3: 'b' is not in the library"]
    assert [x.odd for x in library.owner.answers()] == [library.resolve(own / "rock.flac").audio]


def test_a_faulty_row_adds_nothing(taught, own, tmp_path):
    taught.export(tmp_path / "out")
    with (tmp_path / "out/triplets.csv").open("a") as file:
        file.write("rock.flac,techno.flac,ambient.flac,many\n")
    shutil.copytree(taught.folder, tmp_path / "other", ignore=shutil.ignore_patterns("owner*"))
    with Library(tmp_path / "other") as other:
        with pytest.raises(TunekinError, match="row 5: weight 'many'"):
            other.import_(tmp_path / "out")
        assert given(other) == ([], [], [])


def test_a_key_for_other_audio_outranks_a_path_that_only_ends_alike(library, own, tmp_path):
    table = tmp_path / "labels.csv"
    rows = f"/elsewhere/own/rock.flac,x,confirmed,key\n{own / 'techno.flac'},x,confirmed,ripped\n"
    table.write_text(f"path,tag,verdict,path_audio\n{rows}")
    assert library.import_(table).waiting == 1
    assert [found.path for found in library.find("x")] == [own / "techno.flac"]


def test_a_typed_label_leaves_a_correction_alone_and_can_be_dropped(library, own, tmp_path):
    library.reject(own / "rock.flac", "rock")
    (table := tmp_path / "typed.csv").write_text("path,tag\nrock.flac,rock\n")
    assert library.import_(table).labels == 1
    assert library.tags(own / "rock.flac")["rock"] == 0
    assert not _has_table(library)
    library.drop_labels(table)
    assert [label.verdict for label in library.owner.labels()] == ["rejected"]
