import io
import wave

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter, resample_poly

from tunekin.audio.composer import compose
from tunekin.audio.encode import encode
from tunekin.audio.playback import LOUDNESS, RATE, Wave, excerpt
from tunekin.errors import UndecodableError


def samples_of(data):
    with wave.open(io.BytesIO(data)) as file:
        assert (file.getnchannels(), file.getframerate()) == (2, RATE)
        assert file.getnframes() * 4 + 44 == len(data)
        return np.frombuffer(file.readframes(-1), "<i2").reshape(-1, 2).T / 32768


def whole(made):
    return b"".join(made.read(0, len(made)))


def tone(hertz, seconds, rate):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def lufs(stereo):
    """ITU-R BS.1770's K-weighted level, without its gates."""
    signal = resample_poly(stereo, 160, 147, axis=1)
    shelf = [1.53512486, -2.69169619, 1.19839281], [1, -1.69065929, 0.73248077]
    weighted = lfilter([1, -2, 1], [1, -1.99004745, 0.99007225], lfilter(*shelf, signal))
    return -0.691 + 10 * np.log10(np.square(weighted).mean(axis=1).sum())


@pytest.fixture(scope="module")
def lossless(tmp_path_factory):
    noise = np.random.default_rng(0).integers(-9000, 9000, (2, 2 * RATE)) / 32768
    made = Wave(encode(tmp_path_factory.mktemp("wave") / "noise.flac", noise, RATE), 0, 2)
    return made, noise, whole(made)


def test_a_compact_disc_passes_through_unchanged(lossless):
    _, noise, data = lossless
    np.testing.assert_array_equal(samples_of(data), noise)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(first=st.integers(0, 60) | st.integers(0, 8 * RATE + 43), length=st.integers(1, 200_000))
def test_any_range_is_that_part_of_the_whole(lossless, first, length):
    made, _, data = lossless
    stop = min(first + length, len(made))
    assert b"".join(made.read(first, stop)) == data[first:stop]


def test_a_span_is_played_alone(lossless):
    made, noise, _ = lossless
    part = samples_of(whole(Wave(made.path, 0.5, 1)))
    np.testing.assert_array_equal(part, noise[:, RATE // 2 : 3 * RATE // 2])


def test_a_file_shorter_than_promised_ends_in_silence(lossless):
    played = samples_of(whole(Wave(lossless[0].path, 0, 3)))
    assert played.shape == (2, 3 * RATE)
    assert not played[:, 2 * RATE :].any()


@pytest.mark.parametrize(
    ("name", "rate", "channels"),
    [("a.wma", 22050, 2), ("a.wv", 96000, 1), ("a.aiff", 8000, 1), ("a.flac", 48000, 6)],
)
def test_any_rate_and_layout_keeps_its_pitch_and_does_not_clip(tmp_path, name, rate, channels):
    path = encode(tmp_path / name, np.tile(1.6 * tone(440, 1, rate), (channels, 1)), rate)
    for side in samples_of(whole(Wave(path, 0, 1))):
        assert np.abs(np.fft.rfft(side)).argmax() == 440
        assert 0.3 < np.abs(side).max() < 0.99


@pytest.mark.parametrize(("style", "gain"), [("rock", 1), ("rock", 0.02), ("ambient", 0.3)])
def test_excerpts_share_one_loudness(tmp_path, style, gain):
    piece = compose(style, 0, 8)
    heard = samples_of(excerpt(encode(tmp_path / "a.flac", gain * piece.samples), (1, 7)))
    assert heard.shape[1] == pytest.approx(6 * RATE, abs=50)
    assert lufs(heard) == pytest.approx(LOUDNESS, abs=0.6)
    assert np.abs(heard[:, [0, -1]]).max() < 0.01


def test_a_quiet_excerpt_with_a_loud_click_is_not_clipped(tmp_path):
    samples = tone(300, 4, RATE) / 100
    samples[RATE : RATE + 3] = 0.9
    heard = samples_of(excerpt(encode(tmp_path / "a.flac", samples, RATE), (0, 4)))
    assert 0.5 < np.abs(heard).max() < 0.96


def test_silence_stays_silent(tmp_path):
    assert not samples_of(excerpt(encode(tmp_path / "a.wav", np.zeros(16000)), (0, 1))).any()


def test_an_excerpt_past_the_end_is_an_error(lossless):
    with pytest.raises(UndecodableError, match="has changed"):
        excerpt(lossless[0].path, (50, 60))
