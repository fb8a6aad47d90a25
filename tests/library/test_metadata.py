import mutagen
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mutagen import id3

from tunekin.audio.composer import compose
from tunekin.audio.encode import encode
from tunekin.library import metadata
from tunekin.library.records import tag_key

SAMPLES = compose(seconds=1).samples


def fields(path):
    return metadata.track_fields(metadata.read(path))


@pytest.mark.parametrize(
    "suffix", [".mp3", ".flac", ".ogg", ".opus", ".m4a", ".wav", ".wv", ".wma"]
)
def test_each_container_gives_its_tags(tmp_path, suffix):
    tags = {"artist": "Björk", "title": "Jóga", "album": "Homogenic", "genre": "Art Pop; Trip-Hop"}
    read = fields(encode(tmp_path / f"a{suffix}", SAMPLES, tags=tags))
    assert [read[name] for name in ("artist", "title", "album")] == ["Björk", "Jóga", "Homogenic"]
    assert read["genres"] == ("Art Pop", "Trip-Hop")


@pytest.mark.parametrize("version", [3, 4])
def test_id3(tmp_path, version):
    path, tags = encode(tmp_path / "a.mp3", SAMPLES), id3.ID3()
    tags.add(id3.TCON(text=["(17)"]))
    tags.add(id3.TXXX(desc="mood", text=["calm", "dark"]))
    tags.add(id3.TBPM(text=["127,5"]))
    tags.add(id3.TKEY(text=["Dbm"]))
    tags.add(id3.TYER(text=["1997"]))
    tags.save(path, v2_version=version)
    expected = {"genres": ("Rock",), "moods": ("calm", "dark"), "bpm": 127.5, "key": "Dbm"}
    assert fields(path).items() >= (expected | {"year": 1997}).items()


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".ogg", ".wav"])
def test_a_tag_that_is_not_utf_8_costs_neither_the_track_nor_its_other_tags(library, own, suffix):
    tags = {"artist": "Cafe Tacuba", "title": "Eres"}
    path = encode(own / f"a{suffix}", SAMPLES, tags=tags)
    if suffix == ".ogg":  # Its pages have checksums.
        with path.open("r+b") as file:
            _, page = mutagen.ogg.OggPage(file), mutagen.ogg.OggPage(file)
            page.packets[0] = page.packets[0].replace(b"Cafe", b"Caf\xe9")
            file.seek(page.offset)
            file.write(page.write())
    else:
        path.write_bytes(path.read_bytes().replace(b"Cafe", b"Caf\xe9"))
    assert library.scan().analysed == 1
    assert library.resolve("eres").path == path


def test_without_tags_a_track_goes_by_its_files_name(library, own):
    path = encode(own / "07_Sigur Rós-Hoppípolla.wav", SAMPLES)
    library.scan()
    assert library.resolve("ros hoppipolla").name == path.stem


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text(max_size=30), max_size=4))
def test_split_gives_each_name_once_on_one_line(values):
    names = metadata.split(values)
    assert len({tag_key(name) for name in names}) == len(names)
    assert metadata.split(names) == names == "\n".join(names).splitlines()
