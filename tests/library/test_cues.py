import mutagen
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tunekin.audio.composer import compose
from tunekin.audio.encode import encode
from tunekin.errors import TunekinError
from tunekin.library import cues

SHEET = """REM GENRE "Русский рок"
REM DATE 1988
PERFORMER "Кино"
TITLE "Группа крови"
FILE "C:\\rips\\album.wav" WAVE
  TRACK 01 AUDIO
    TITLE "Спокойная ночь"
    INDEX 01 00:00:00
  TRACK 02 AUDIO
    TITLE "Закрой за мной дверь"
    PERFORMER "Виктор Цой"
    INDEX 00 00:10:00
    INDEX 01 00:12:00
"""
CHINESE = """PERFORMER "邓丽君"
TITLE "岛国之情歌第四集"
FILE "album.wav" WAVE
  TRACK 01 AUDIO
    TITLE "月亮代表我的心"
    INDEX 01 00:00:00
  TRACK 02 AUDIO
    TITLE "香港之夜"
    INDEX 01 03:30:00
"""
quick = settings(derandomize=True, max_examples=40, deadline=None)


@pytest.fixture(scope="module")
def album():
    return np.concatenate([compose(style).samples for style in ("rock", "ambient")])


@quick
@given(st.sets(st.integers(0, 75 * 60 * 200), min_size=1), st.sampled_from(["\n", "\r\n", "\r"]))
def test_starts_are_read_to_the_frame(frames, newline):
    lines = ['file "a b.flac" flac']
    for frame in frames:
        lines += ["TRACK 1 AUDIO", f"\tINDEX 01 {frame // 4500}:{frame // 75 % 60}:{frame % 75}"]
    [(name, entries)] = cues.parse(newline.join(lines)).items()
    assert name == "a b.flac"
    assert [round(entry.start * 75) for entry in entries] == sorted(frames)


@quick
@given(st.lists(st.sampled_from(SHEET.splitlines()) | st.text(max_size=20)))
def test_any_text_parses_to_starts_in_order(lines):
    for entries in cues.parse("\n".join(lines)).values():
        starts = [entry.start for entry in entries]
        assert starts == sorted(set(starts))


def test_times_are_per_file_and_data_tracks_are_left_out():
    more = "FILE b.wav WAVE\nTRACK 03 AUDIO\nINDEX 01 00:01:00\nTRACK 04 MODE1/2352\nINDEX 01 9:0:0"
    starts = [[entry.start for entry in file] for file in cues.parse(SHEET + more).values()]
    assert starts == [[0, 12], [1]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251", "gbk"])
def test_a_sheet_finds_its_since_compressed_file_in_any_encoding(tmp_path, encoding):
    text = CHINESE if encoding == "gbk" else SHEET
    (tmp_path / "rip.CUE").write_text(text, encoding)
    (tmp_path / "Album.ape").touch()
    first, _ = cues.entries(tmp_path / "Album.ape", 1)
    assert f'"{first.fields["title"]}"' in text


@pytest.mark.parametrize("embedded", [False, True])
def test_an_album_becomes_its_tracks_and_is_analysed_once(library, own, album, embedded):
    path = encode(own / "album.flac", album)
    if embedded:
        file = mutagen.File(path)
        file["CUESHEET"] = SHEET
        file.save()
    else:
        (own / "album.cue").write_text(SHEET, "utf-8")
    assert library.scan().analysed == 2
    first, second = library.at(path)
    assert (first.span, second.span) == ((0, 12), (12, None))
    assert (first.artist, first.album, first.year) == ("Кино", "Группа крови", 1988)
    assert second.name == "Виктор Цой - Закрой за мной дверь"
    assert library.similar("спокойная ночь", 1)[0].path == own / "rock.flac"
    assert library.similar(second, 1)[0].path == own / "ambient.flac"
    assert library.scan().unchanged == 5
    with pytest.raises(TunekinError, match="several tracks"):
        library.resolve(path)


def test_a_sheet_left_beside_a_split_album_does_not_cut_its_title_song(library, own, album):
    path = encode(own / "album.flac", album)
    (own / "album.cue").write_text(f"{SHEET}TRACK 03 AUDIO\nINDEX 01 04:00:00", "utf-8")
    library.scan()
    assert [(track.span, track.title) for track in library.at(path)] == [(None, "")]


def test_editing_or_removing_a_sheet_is_followed(library, own, album):
    path, sheet = encode(own / "album.flac", album), own / "album.cue"
    sheet.write_text(SHEET, "utf-8")
    library.scan()
    sheet.write_text(SHEET.replace("Спокойная ночь", "Night"), "utf-8")
    assert library.scan().analysed == 0
    assert library.at(path)[0].title == "Night"
    sheet.unlink()
    assert library.scan().analysed == 1
    assert [track.span for track in library.at(path)] == [None]
