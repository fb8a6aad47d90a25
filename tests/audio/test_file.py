import os
import struct

import mutagen
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mutagen.ogg import OggPage
from scipy.signal import chirp, correlate

from tunekin.audio import SAMPLE_RATE
from tunekin.audio.encode import CODECS, encode
from tunekin.audio.file import AudioFile, read_samples
from tunekin.errors import UndecodableError, UnreadableError

SECONDS = 8
TIME = np.arange(SECONDS * SAMPLE_RATE) / SAMPLE_RATE
SWEEP = (0.5 * chirp(TIME, 200, SECONDS, 3000)).astype(np.float32)


@pytest.fixture(scope="module")
def sweeps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweeps")
    return {suffix: encode(folder / f"a{suffix}", SWEEP, file_rate=48000) for suffix in CODECS}


def place_in_sweep(samples):
    """Where the samples start, in seconds, and their correlation with the sweep there."""
    fits = correlate(SWEEP, samples, "valid")
    at = fits.argmax()
    return at / SAMPLE_RATE, np.corrcoef(SWEEP[at : at + len(samples)], samples)[0, 1]


def identity(path):
    with AudioFile(path) as audio:
        return audio.identity()


@pytest.mark.parametrize("suffix", CODECS)
def test_a_span_holds_the_right_audio(sweeps, suffix):
    with AudioFile(sweeps[suffix]) as audio:
        assert audio.duration == pytest.approx(SECONDS, abs=0.1)
        for start in (5, 1, 3):
            samples = audio.read((start, start + 2))
            assert len(samples) == pytest.approx(2 * SAMPLE_RATE, abs=2)
            found, likeness = place_in_sweep(samples)
            assert found == pytest.approx(start, abs=0.05)
            assert likeness > 0.95


@settings(derandomize=True, deadline=None, max_examples=25)
@given(start=st.floats(0, 9), length=st.floats(0, 9), suffix=st.sampled_from([".wav", ".flac"]))
def test_any_span_is_as_long_as_the_file_allows(sweeps, start, length, suffix):
    samples = read_samples(sweeps[suffix], (start, start + length))
    expected = max(min(start + length, SECONDS) - start, 0)
    assert len(samples) / SAMPLE_RATE == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("codec", ["pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_f32le", "pcm_f64le"])
def test_every_sample_type_has_the_same_scale(tmp_path, codec):
    samples = read_samples(encode(tmp_path / "a.wav", SWEEP, codec=codec))
    np.testing.assert_allclose(samples, SWEEP, atol=0.01)


def test_channels_in_opposite_phase_do_not_cancel(tmp_path):
    samples = read_samples(encode(tmp_path / "a.wav", np.stack([SWEEP, -SWEEP])))
    np.testing.assert_allclose(samples, SWEEP, atol=1e-3)


def test_sound_above_8_khz_does_not_fold_back(tmp_path):
    tone = np.sin(2 * np.pi * 11000 * np.arange(44100) / 44100)
    samples = read_samples(encode(tmp_path / "a.wav", tone * 0.9, 44100))
    assert np.abs(samples[500:-500]).max() < 1e-3


def test_a_cut_download_is_as_long_as_what_arrived(sweeps, tmp_path):
    whole = sweeps[".mp3"].read_bytes()
    (cut := tmp_path / "cut.mp3").write_bytes(whole[: len(whole) // 2])
    with AudioFile(cut) as audio:
        assert audio.duration == pytest.approx(SECONDS / 2, abs=0.2)


def test_a_second_set_of_vorbis_headers_is_passed_over(sweeps, tmp_path):
    with sweeps[".ogg"].open("rb") as file:
        first, second = OggPage(file), OggPage(file)
        rest = file.read()
    again = OggPage()
    again.serial, again.packets = first.serial, first.packets + second.packets
    (path := tmp_path / "a.ogg").write_bytes(first.write() + second.write() + again.write() + rest)
    np.testing.assert_array_equal(read_samples(path), read_samples(sweeps[".ogg"]))


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".m4a", ".ogg", ".opus", ".wav", ".aiff"])
def test_retagging_keeps_the_identity(sweeps, tmp_path, suffix):
    (path := tmp_path / f"b{suffix}").write_bytes(sweeps[suffix].read_bytes())
    file = mutagen.File(path)
    if file.tags is None:
        file.add_tags()
    text = "long " * 5000
    if isinstance(file.tags, mutagen.id3.ID3):
        file.tags.add(mutagen.id3.TIT2(text=text))
    else:
        file["\xa9nam" if suffix == ".m4a" else "title"] = text
    file.save()
    assert path.stat().st_size > sweeps[suffix].stat().st_size
    assert identity(path) == identity(sweeps[suffix])


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3"])
def test_short_sounds_in_long_silences_have_their_own_identities(tmp_path, suffix):
    identities = set()
    for start in (0, SAMPLE_RATE):
        samples = np.zeros(60 * SAMPLE_RATE)
        samples[:SAMPLE_RATE] = SWEEP[start:][:SAMPLE_RATE]
        identities.add(identity(encode(tmp_path / f"{start}{suffix}", samples)))
    assert len(identities) == 2


def test_the_digest_covers_every_sample_and_no_container(tmp_path):
    def digest(name, samples):
        with AudioFile(encode(tmp_path / name, samples)) as audio:
            return audio.digest()

    nicked = SWEEP.copy()
    nicked[12345] += 0.01
    assert digest("a.wav", SWEEP) == digest("a.flac", SWEEP) != digest("b.wav", nicked)


@pytest.mark.parametrize("name", ["http:a.wav", "100%d.wav", "-a b#?.WAV"])
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
    if os.name == "nt":
        pytest.skip("Windows allows no such names")
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / "a.wav", SWEEP).rename(name)
    assert len(read_samples(name)) == len(SWEEP)


def test_a_playlist_under_a_music_name_opens_no_other_file(tmp_path):
    encode(tmp_path / "other.wav", SWEEP)
    (path := tmp_path / "a.mp3").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(UndecodableError):
        read_samples(path)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "not in an audio format"),
        (b"OggS" + struct.pack("<B", 9) * 50, "not in an audio format"),
    ],
)
def test_what_is_not_audio_is_refused_with_the_reason(tmp_path, content, reason):
    (path := tmp_path / "a.ogg").write_bytes(content)
    with pytest.raises(UndecodableError, match=reason):
        AudioFile(path)


def test_a_missing_file_is_unreadable_and_not_undecodable(tmp_path):
    with pytest.raises(UnreadableError):
        AudioFile(tmp_path / "gone.mp3")
