"""Each format gets its fields, and keeps everything else."""

import mutagen
import pytest
from mutagen import flac, id3, mp4

from tunekin.audio.file import AudioFile

FREE = "----:com.apple.iTunes:"
VORBIS, ID3 = ("genre", "mood", "tags"), ("TCON", "TMOO", "TXXX:TAGS")
PLACES = {
    **dict.fromkeys((".flac", ".ogg", ".opus"), VORBIS),
    **dict.fromkeys((".mp3", ".aiff", ".wav"), ID3),
    ".m4a": ("©gen", FREE + "MOOD", FREE + "TAGS"),
}
BARE_MP3 = {"id3v2_version": "0"}


def fields(path):
    return {key: repr(value) for key, value in (mutagen.File(path).tags or {}).items()}


def digest(path):
    with AudioFile(path) as audio:
        return audio.digest()


def write(library, path, **options):
    [change] = library.write_tags(path, apply=True, **options)
    assert not change.skipped


def frame(name, body):
    return name + len(body).to_bytes(4) + bytes(2) + body


@pytest.mark.parametrize("suffix", PLACES)
def test_tags_go_where_players_look_and_come_out_again(library, add, predicted, suffix):
    path = add(f"a{suffix}", tags={"title": "Jóga", "artist": "Björk"})
    before, audio = fields(path), digest(path)
    write(library, path)
    tags = mutagen.File(path).tags
    for place, expected in zip(PLACES[suffix], predicted.values(), strict=True):
        assert [x if isinstance(x, str) else x.decode() for x in tags[place]] == expected
    assert before.items() <= fields(path).items()
    assert digest(path) == audio
    assert library.scan(jobs=1).analysed == 0
    track = library.resolve(path)
    assert (track.title, track.genres, track.moods) == ("Jóga", (), ())
    assert library.write_tags(path) == []
    library.undo_tags()
    assert (fields(path), digest(path)) == (before, audio)


@pytest.mark.parametrize("version", [3, 4])
def test_id3_keeps_its_version_its_odd_frames_and_its_v1_tag(library, add, predicted, version):
    frames = [
        frame(b"TIT2", b"\0Title"),
        frame(b"TYER", b"\x001999"),
        frame(b"TRDA", b"\0June 4th"),
        frame(b"TSOP", b"\0Sorted"),
        frame(b"XYZW", b"unknown"),
        frame(b"RVAD", b"\x03\x10\x01\x02\x01\x02"),
        frame(b"PRIV", b"TRAKTOR4\0\xff\xfe\0\x01"),
        frame(b"GEOB", b"\0application/octet-stream\0\0Serato Markers2\0\x01\x01"),
        frame(b"APIC", b"\0image/png\0\x03\0\x89PNG\r\n\x1a\n"),
    ]
    body = b"".join(frames)
    head = b"ID3" + bytes([version, 0, 0, 0, 0, len(body) >> 7, len(body) & 127]) + body
    v1 = b"TAG" + b"Another title".ljust(94, b"\0") + b"A comment".ljust(30, b"\0") + b"\xff"
    path = add("a.mp3", lambda p: p.write_bytes(head + p.read_bytes() + v1), options=BARE_MP3)
    write(library, path)
    tags = id3.ID3(path, translate=False)
    genres = predicted["genre"] if version == 4 else ["/".join(predicted["genre"])]
    assert (tags["TCON"], tags["TMOO" if version == 4 else "TXXX:mood"]) == (
        genres,
        predicted["mood"],
    )
    for _ in ("written", "undone"):
        data = path.read_bytes()
        assert (data[3], data[-128:]) == (version, v1)
        assert all(one in data for one in frames)
        library.undo_tags()


def test_a_new_id3v2_tag_does_not_hide_the_v1_tag(library, add):
    v1 = b"TAG" + b"J\xf3ga".ljust(30, b"\0") + b"Bj\xf6rk".ljust(60, b"\0") + b"1997"
    v1 += bytes(30) + b"\x0d"  # Pop
    path = add("a.mp3", lambda p: p.write_bytes(p.read_bytes() + v1), options=BARE_MP3)
    original = path.read_bytes()
    write(library, path)
    tags = id3.ID3(path, load_v1=False)
    shown = [str(tags[key]) for key in ("TIT2", "TPE1", "TDRC", "TCON")]
    assert shown == ["Jóga", "Björk", "1997", "Pop"]
    library.undo_tags()
    assert path.read_bytes() == original


def test_cover_art_and_private_fields_stay(library, add):
    def edit_flac(path):
        file, picture = flac.FLAC(path), flac.Picture()
        picture.data, picture.mime = b"\x89PNG\r\n\x1a\n", "image/png"
        file.add_picture(picture)
        file["SERATO_BEATGRID"] = "YXBw\nbGlj"
        file.save()

    def edit_mp4(path):
        file = mp4.MP4(path)
        file["covr"], file["----:com.serato.dj:markers"] = [b"\xff\xd8\xff"], [b"\0\x01"]
        file.save()

    for path in add("a.flac", edit_flac), add("a.m4a", edit_mp4):
        before = fields(path)
        write(library, path)
        assert before.items() < fields(path).items()
    assert flac.FLAC(path.with_suffix(".flac")).pictures[0].data == b"\x89PNG\r\n\x1a\n"


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("a.wv", b"", b"", "only to MP3"),
        ("a.mp3", b"ID3\x04", b"ID3\x02", "ID3v2.2"),
        ("a.flac", b"QQQ", b"Q\xe9Q", "would change other fields (title)"),
    ],
)
def test_a_file_that_cannot_be_kept_whole_is_left_alone(library, add, name, old, new, reason):
    def edit(path):
        path.write_bytes(path.read_bytes().replace(old, new, 1))

    path = add(name, edit, tags={"title": "QQQ"})
    original = path.read_bytes()
    [change] = library.write_tags(path, apply=True)
    assert reason in change.skipped
    assert (path.read_bytes(), library.owner.writes()) == (original, [])
