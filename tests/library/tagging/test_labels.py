import numpy as np
import pytest

from tunekin.errors import TunekinError
from tunekin.library.tagging import labels as labelling
from tunekin.library.tagging.labels import PRESUMED, gather


def gathered(library, file_tags=False):
    """Each tag's label by title, and the labels."""
    labels = gather(library, file_tags, np.random.default_rng(0))
    titles = library.column("title", labels.ids)
    columns = (dict(zip(titles, column, strict=True)) for column in labels.matrix.T)
    return dict(zip(labels.tags, columns, strict=True)), labels


def write_table(path, rows):
    path.write_text("path,tags\n" + "".join(f"{track},{tags}\n" for track, tags in rows))
    return path


def files(music, style):
    return sorted((music / style).iterdir())


def test_a_table_is_partial_and_untidy(library, music, tmp_path):
    spellings = ["Hip-Hop", "hip hop", "HipHop", "Hip-Hop", "Hip-Hop;rare", "HIP_HOP"]
    rows = [*zip(files(music, "techno"), spellings, strict=True), (files(music, "rock")[0], "")]
    rows += [(path, "quiet") for path in files(music, "ambient")] + [("gone.mp3", "quiet")]
    [unmatched] = library.add_labels([write_table(tmp_path / "labels.csv", rows)])
    assert unmatched.startswith("labels.csv, row 15: 'gone.mp3'")
    columns, labels = gathered(library)
    assert labels.tags == ["Hip-Hop", "quiet"]
    assert labels.left_out == {"rare": "1 example, needs 5"}
    assert len(labels.ids) == 12  # the tracks without labels are unknown
    assert columns["Hip-Hop"] == {title: title.startswith("Techno") for title in columns["quiet"]}


def test_a_source_says_nothing_of_another_sources_tags(library, music, tmp_path):
    rows = [(path, tag) for tag in ("techno", "rock") for path in files(music, tag)]
    library.add_labels([write_table(tmp_path / "t.csv", [(p, f"my {tag}") for p, tag in rows])])
    columns, _ = gathered(library, file_tags=True)
    assert np.isnan(columns["my rock"]["Ambient Study 1"])
    assert (columns["my rock"]["Techno Study 1"], columns["rock"]["Ambient Study 1"]) == (0, 0)


def test_a_playlist_gives_examples_and_corrections_outrank_it(library, music, tmp_path):
    playlist = tmp_path / "Sunday morning.m3u8"
    playlist.write_text("#EXTM3U\n" + "\n".join(map(str, files(music, "ambient"))))
    library.add_labels(playlists=[playlist])
    library.reject("Ambient Study 1", "sunday-morning")
    library.confirm("Rock Study 1", "SUNDAY MORNING")
    columns, labels = gathered(library)
    titles = "Ambient Study 1", "Ambient Study 2", "Rock Study 1", "Rock Study 2"
    assert [columns["Sunday morning"][title] for title in titles] == [0, 1, 1, PRESUMED]
    assert labels.presumed.tolist() == [True]


def test_a_playlist_names_one_track_of_an_album_file(library, own, tmp_path):
    cue = 'FILE "rock.flac" WAVE\n TRACK 01 AUDIO\n  INDEX 01 00:00:00\n'
    (own / "rock.cue").write_text(cue + ' TRACK 02 AUDIO\n  TITLE "Two"\n  INDEX 01 00:06:00\n')
    library.scan(jobs=1)
    playlist = tmp_path / "second.m3u8"
    playlist.write_text(f"#EXTVLCOPT:start-time=6.000\n{own / 'rock.flac'}\n")
    library.add_labels(playlists=[playlist])
    assert [label.audio for label in library.owner.labels()] == [library.resolve("Two").audio]


def test_reading_again_replaces_and_dropping_forgets(library, music, tmp_path):
    table = tmp_path / "labels.csv"
    for tag in ("first", "second"):
        library.add_labels([write_table(table, [(p, tag) for p in files(music, "rock")])], [music])
    assert set(gathered(library)[1].tags) == {"second", "techno", "ambient", "rock", "classical"}
    table.unlink()
    library.drop_labels(music)
    assert gathered(library)[1].tags == ["second"]
    with pytest.raises(TunekinError, match=r"the sources are: .*labels\.csv"):
        library.drop_labels(music)


def test_labels_of_tracks_out_of_reach_survive_a_second_reading(library, music):
    library.add_labels(folders=[music])
    library.forget(music / "rock")
    library.add_labels(folders=[music])
    assert len(library.owner.labels()) == 24


def test_one_bad_source_stores_nothing(library, music, tmp_path):
    (tmp_path / "list.m3u").write_text("nowhere.mp3\n")
    with pytest.raises(TunekinError, match=r"line 1: 'nowhere\.mp3'"):
        library.add_labels(folders=[music], playlists=[tmp_path / "list.m3u"])
    assert library.owner.labels() == []


def test_a_rippers_placeholder_is_no_label(library):
    with library.db.transaction() as db:
        db.execute("UPDATE tracks SET moods = '', genres = replace(genres, 'rock', 'Unknown')")
    _, labels = gathered(library, file_tags=True)
    assert (labels.tags, len(labels.ids)) == (["ambient", "classical", "techno"], 18)


def test_limits(library, monkeypatch):
    monkeypatch.setattr(labelling, "MAX_TAGS", 2)
    monkeypatch.setattr(labelling, "MAX_TRACKS", 20)
    _, labels = gathered(library, file_tags=True)
    assert (labels.tags, labels.matrix.shape) == (["calm", "energetic"], (20, 2))
    assert "commonest" in labels.left_out["rock"]


def test_a_sample_keeps_corrections_and_its_weights_stand_for_the_rest(library, monkeypatch):
    monkeypatch.setattr(labelling, "MAX_TRACKS", 8)
    rejected = library.tracks()[::6]
    for track in rejected:
        library.reject(track, "calm")
    samples = [gather(library, True, np.random.default_rng(seed)) for seed in range(100)]
    assert all({track.id for track in rejected} <= set(one.ids) for one in samples)
    assert np.mean([one.weights.sum() for one in samples]) == pytest.approx(24, rel=0.15)
