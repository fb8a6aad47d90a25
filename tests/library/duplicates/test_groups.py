import shutil

import numpy as np
import pytest

from tunekin.audio import SAMPLE_RATE
from tunekin.audio.composer import compose
from tunekin.audio.encode import encode
from tunekin.audio.file import AudioFile
from tunekin.library.duplicates import candidates, relations


def found(library):
    return [
        {copy.track.path.name: (copy.relation, copy.of and copy.of.path.name) for copy in group}
        for group in library.duplicates(jobs=1).groups
    ]


def test_distinct_tracks_form_no_group(library, inline_workers):
    assert found(library) == []


def test_each_kind_of_copy_is_named(library, own, cli):
    samples = compose("classical", 5, 30).samples
    bleeped = samples.copy()
    bleeped[100_000:116_000] = np.sin(np.arange(16_000) / 3) / 3
    wav = encode(own / "song.wav", samples)
    with AudioFile(wav) as audio:
        encode(own / "lossless.aiff", audio.read()[:-1])
        shutil.copy(wav, own / "song copy.wav")
    encode(own / "quiet.mp3", np.pad(samples / 4, (SAMPLE_RATE, 0)), file_rate=22050)
    encode(own / "song (edit).m4a", samples[: 20 * SAMPLE_RATE])
    encode(own / "bleeped.flac", bleeped)
    library.scan(own, jobs=1)
    before = {path: path.read_bytes() for path in own.iterdir()}

    rows = cli("duplicates", "--json").json
    assert {row["path"].rpartition("own")[2][1:]: row["relation"] for row in rows} == {
        "song copy.wav": None,
        "song.wav": "identical",
        "lossless.aiff": "same recording",  # It lacks one sample.
        "quiet.mp3": "same recording",
        "song (edit).m4a": "shortened",
        "bleeped.flac": "altered",
    }
    assert all(row["of"] < row["member"] for row in rows[1:])
    assert max(row["offset"] for row in rows) == pytest.approx(1, abs=0.05)
    assert "Listen before you delete" in cli("duplicates").err
    assert {path: path.read_bytes() for path in own.iterdir()} == before


def test_identical_is_checked_in_full(library, own):
    samples = np.round(compose("rock", 5).samples * 2**15).astype(int) / 2**15
    encode(own / "a.wav", samples, tags={"title": "With a longer tag"})
    encode(own / "b.wav", samples, codec="pcm_f32le")
    data = bytearray((own / "a.wav").read_bytes())
    data[-20] ^= 1
    (own / "c.wav").write_bytes(data)
    library.scan(own, jobs=1)
    assert library.resolve(own / "a.wav").audio == library.resolve(own / "c.wav").audio
    [group] = found(library)
    assert group["a.wav"] == ("identical", "b.wav")
    assert group["c.wav"][0] == "same recording"


def test_a_link_is_not_taken_for_a_copy(library, own):
    shutil.copy(own / "rock.flac", own / "copy.flac")
    (own / "z link.flac").hardlink_to(own / "rock.flac")
    library.scan(own, jobs=1)
    assert found(library) == [
        {
            "copy.flac": (None, None),
            "rock.flac": ("identical", "copy.flac"),
            "z link.flac": ("same file", "rock.flac"),
        }
    ]


def test_verdicts_are_kept_until_a_file_changes(library, own, monkeypatch):
    shutil.copy(own / "rock.flac", own / "rock 2.flac")
    library.scan(own, jobs=1)
    first = found(library)
    with monkeypatch.context() as patch:
        patch.delattr(relations, "_Listener")
        assert found(library) == first != []
    shutil.copy(own / "ambient.flac", own / "rock 2.flac")
    assert found(library) == []


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("x")])
def test_a_file_that_cannot_be_heard_is_reported(library, own, damage):
    shutil.copy(own / "rock.flac", own / "copy.flac")
    library.scan(own, jobs=1)
    damage(own / "copy.flac")
    result = library.duplicates(jobs=1)
    assert (result.groups, list(result.unread)) == ([], [own / "copy.flac"])


def test_stored_segments_tell_a_shifted_copy_from_a_piece_in_its_key_and_tempo(library, own):
    def piece(seed):
        styles = np.random.default_rng(seed).permutation(["rock", "techno", "classical"] * 2)
        return np.hstack([compose(style, 0, 5, bpm=120, key="Am").samples for style in styles])

    for name, samples in {"a": piece(0), "b": piece(0)[SAMPLE_RATE:], "c": piece(1)}.items():
        encode(own / f"{name}.wav", samples)
    library.scan(own, jobs=1)
    a, b, c = (library.resolve(own / f"{name}.wav").id for name in "abc")
    assert list(candidates._in_step(library, np.array([[a, b], [a, c]]))) == [True, False]
