import tracemalloc

import numpy as np
import pytest

import tunekin
from tunekin.audio import SAMPLE_RATE
from tunekin.audio.composer import compose
from tunekin.audio.encode import encode
from tunekin.errors import UndecodableError
from tunekin.features.catalog import BLOCKS, VOCABULARY, WEIGHTS


@pytest.fixture(scope="module")
def song(tmp_path_factory):
    return encode(tmp_path_factory.mktemp("song") / "a.flac", compose("rock", seconds=60).samples)


def test_every_block_has_its_columns_in_float32(song):
    analysis = tunekin.analyze(song)
    assert analysis.duration == pytest.approx(60)
    assert {n: v.shape for n, v in analysis.blocks.items()} == {
        n: (len(c),) for n, c in BLOCKS.items()
    }
    for name, values in analysis.segments.items():
        assert values.shape == (len(analysis.starts), len(BLOCKS[name]))
    for values in (*analysis.blocks.values(), *analysis.segments.values()):
        assert values.dtype == np.float32
    assert np.linalg.norm(analysis.blocks["default"]) == pytest.approx(1)


def test_the_same_file_gives_the_same_features(song):
    first, second = tunekin.analyze(song), tunekin.analyze(song)
    for name in BLOCKS:
        np.testing.assert_array_equal(first.blocks[name], second.blocks[name])


def test_a_sample_comes_close_to_the_whole(song):
    sampled, whole = tunekin.analyze(song), tunekin.analyze(song, whole=True)
    assert len(sampled.starts) < len(whole.starts) == 12
    assert sampled.blocks["default"] @ whole.blocks["default"] > 0.97


def test_a_span_is_analysed_as_a_file_of_its_own(song, tmp_path):
    other = compose("ambient", seconds=10).samples
    album = encode(tmp_path / "album.flac", np.r_[other, compose("rock", seconds=60).samples])
    part = tunekin.analyze(album, span=(10, None))
    assert part.duration == pytest.approx(60)
    assert part.blocks["default"] @ tunekin.analyze(song).blocks["default"] > 0.999


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("level", [0, 0.3])
def test_silence_is_refused_with_the_reason(tmp_path, whole, level):
    path = encode(tmp_path / "a.wav", np.full(10 * SAMPLE_RATE, level))
    with pytest.raises(UndecodableError, match="silent"):
        tunekin.analyze(path, whole=whole)


@pytest.mark.parametrize("slope", [0, -0.5, -1], ids=["white", "pink", "brown"])
def test_noise_shows_no_tag(tmp_path, slope):
    spectrum = np.fft.rfft(np.random.default_rng(0).normal(size=10 * SAMPLE_RATE))
    noise = np.fft.irfft(spectrum * np.maximum(np.arange(len(spectrum)), 200.0) ** slope)
    scores = tunekin.analyze(encode(tmp_path / "a.wav", noise / np.abs(noise).max())).blocks["tags"]
    assert scores.max() < min(tag.threshold for tag in VOCABULARY)


def test_a_whole_reading_does_not_hold_the_audio(tmp_path):
    def peak(minutes):
        samples = np.tile(compose(seconds=10).samples, 6 * minutes)
        path = encode(tmp_path / f"{minutes}.wav", samples)
        tracemalloc.start()
        try:
            tunekin.analyze(path, whole=True)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    six_minutes_of_audio = 6 * 60 * SAMPLE_RATE * 4
    assert peak(8) - peak(2) < six_minutes_of_audio / 10


def test_the_vocabulary_is_tidy_and_the_weights_small():
    names = [tag.name for tag in VOCABULARY]
    everyday = "rock, pop, hip hop, jazz, metal, country, blues, classical, electronic, folk"
    assert set(everyday.split(", ")) <= set(names)
    assert {tag.group for tag in VOCABULARY} == {"genre", "mood", "instrument", "voice", "decade"}
    assert sum(file.stat().st_size for file in WEIGHTS.iterdir()) < 8e6
