import numpy as np
import pytest

from tunekin.audio import SAMPLE_RATE, SEGMENT_SAMPLES
from tunekin.audio.encode import encode
from tunekin.audio.file import AudioFile
from tunekin.audio.segments import DEFAULT_SEGMENTS, every_segment, sampled_segments


def sound_between(path, start, end, seconds, hiss=0.0):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, round(seconds * SAMPLE_RATE))
    time = np.arange(len(noise)) / SAMPLE_RATE
    return encode(path, noise * np.where((start <= time) & (time < end), 1, hiss))


def sampled(path):
    with AudioFile(path) as audio:
        return sampled_segments(audio, (0, None), audio.duration)


def test_segments_are_spread_evenly(tmp_path):
    segments = sampled(sound_between(tmp_path / "a.wav", 0, 160, 160))
    slot = 160 / DEFAULT_SEGMENTS
    middles = [segment.sound.start + 2.5 for segment in segments]
    assert middles == pytest.approx(np.arange(slot / 2, 160, slot))
    assert {segment.samples.shape for segment in segments} == {(SEGMENT_SAMPLES,)}


@pytest.mark.parametrize("hiss", [0, 1e-3])
def test_a_long_silence_takes_no_segments(tmp_path, hiss):
    segments = sampled(sound_between(tmp_path / "a.wav", 0, 60, 300, hiss))
    assert len(segments) == DEFAULT_SEGMENTS
    assert max(segment.sound.start for segment in segments) < 60


@pytest.mark.parametrize(("start", "seconds"), [(0, 0.5), (4.75, 20), (77.1, 200)])
def test_half_a_second_is_enough_wherever_it_lies(tmp_path, start, seconds):
    [segment] = sampled(sound_between(tmp_path / "a.wav", start, start + 0.5, seconds))
    assert segment.sound.seconds == pytest.approx(0.5, abs=0.03)
    assert segment.samples[-SAMPLE_RATE:].std() > 0.2


@pytest.mark.parametrize("sounding", [0, 0.2])
def test_less_is_not(tmp_path, sounding):
    assert sampled(sound_between(tmp_path / "a.wav", 0, sounding, 10)) == []


def test_a_whole_reading_leaves_nothing_out(tmp_path):
    with AudioFile(sound_between(tmp_path / "a.wav", 0, 33, 33)) as audio:
        starts = [segment.sound.start for segment in every_segment(audio)]
    assert starts == [0, 5, 10, 15, 20, 25, 30]
