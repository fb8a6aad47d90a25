"""Which fields are written, and taking them back."""

import pytest
from mutagen.flac import FLAC

from tunekin.errors import TunekinError
from tunekin.library.database import lock


def retag(path, **fields):
    file = FLAC(path)
    for name, values in fields.items():
        file[name] = values
    file.save()


def test_the_command_previews_applies_and_undoes(cli, own, predicted):
    before = {path: path.read_bytes() for path in own.iterdir()}
    preview = cli("write-tags")
    assert "4 files would change" in preview.err
    assert "für Elise" in preview.out
    assert {path: path.read_bytes() for path in own.iterdir()} == before
    rows = cli("write-tags", "--apply", "--json").json
    assert [row["after"] for row in rows] == [{"tags": predicted["tags"]}] * 4
    assert FLAC(own / "rock.flac")["genre"] == ["rock"]
    assert "Restored 1 file." in cli("write-tags", "--undo", own / "rock.flac").err
    assert ("tags" in FLAC(own / "rock.flac"), "tags" in FLAC(own / "techno.flac")) == (False, True)
    assert "Restored 3 files." in cli("write-tags", "--undo").err


def test_several_writes_are_undone_back_to_the_owners_tags(library, own, predicted):
    path = own / "rock.flac"
    before = dict(FLAC(path))
    library.write_tags(path, apply=True, replace=True)
    assert FLAC(path)["genre"] == predicted["genre"]
    predicted["genre"].pop()
    predicted["tags"].clear()
    library.write_tags(path, apply=True)  # What is ours follows the model.
    assert (FLAC(path)["genre"], FLAC(path).get("tags")) == (predicted["genre"], None)
    library.undo_tags()
    assert (dict(FLAC(path)), library.owner.writes()) == (before, [])


def test_a_later_edit_stays_and_only_it_is_the_owners_label(library, add, predicted):
    path = add("a.flac")
    library.write_tags(path, apply=True)
    edited = [predicted["genre"][0], "Zeuhl"]
    retag(path, genre=edited, title="New")
    assert library.write_tags(path) == []
    for _ in ("written", "undone"):
        library.scan(jobs=1)
        assert library.resolve(path).genres == ("Zeuhl",)
        library.undo_tags()
    assert (FLAC(path)["genre"], FLAC(path)["title"]) == (edited, ["New"])
    assert "mood" not in FLAC(path)


def test_written_tags_are_no_labels_even_without_the_marker_or_the_log(library, add):
    path = add("a.flac")
    library.write_tags(path, apply=True)
    marker = FLAC(path)["tunekin"]
    retag(path, tunekin=[])
    library.scan(jobs=1)
    assert library.resolve(path).genres == ()
    library.owner.remove_write(library.owner.writes()[0].id)
    retag(path, tunekin=marker)
    library.scan(jobs=1)
    assert library.resolve(path).genres == ()


def test_undo_waits_for_a_moved_file_and_then_finds_it(library, add, own):
    path = add("a.flac")
    library.write_tags(path, apply=True)
    moved = path.rename(own / "moved.flac")
    assert "gone" in library.undo_tags()[0].skipped
    library.scan(jobs=1)
    assert library.undo_tags()[0].path == moved
    assert "genre" not in FLAC(moved)


def test_other_audio_under_the_same_name_is_not_tagged(library, own, predicted):
    (own / "rock.flac").write_bytes(other := (own / "techno.flac").read_bytes())
    skipped = {change.path.name: change.skipped for change in library.write_tags(apply=True)}
    assert "scan again" in skipped.pop("rock.flac")
    assert set(skipped.values()) == {""}
    assert (own / "rock.flac").read_bytes() == other


def test_one_writer_at_a_time(library):
    with lock(library.folder / "write-tags.lock", ""), pytest.raises(TunekinError, match="Another"):
        library.undo_tags()
