import av
import mutagen
import numpy as np
import pytest

from tunekin.audio.encode import CODECS, encode

TONE = 0.5 * np.sin(2 * np.pi * 440 * np.arange(16000) / 16000)


def decode(path):
    with av.open(str(path)) as container:
        resampler = av.AudioResampler("fltp")
        frames = [out for frame in container.decode(audio=0) for out in resampler.resample(frame)]
    return np.hstack([frame.to_ndarray() for frame in frames]), frames[0].sample_rate


@pytest.mark.parametrize("suffix", CODECS)
def test_each_format_plays_the_tone(tmp_path, suffix):
    samples, rate = decode(encode(tmp_path / f"tone{suffix}", TONE, file_rate=48000))
    assert rate == 48000
    assert samples.shape[1] == pytest.approx(48000, abs=4096)
    assert np.abs(np.fft.rfft(samples[0], 48000)).argmax() == 440


@pytest.mark.parametrize("channels", range(1, 9))
def test_channels_are_kept(tmp_path, channels):
    planes = np.outer(np.linspace(1, 0.2, channels), TONE)
    samples, _ = decode(encode(tmp_path / "tone.wav", planes))
    np.testing.assert_allclose(samples, planes, atol=1e-4)


@pytest.mark.parametrize("suffix", [".flac", ".m4a", ".mp3", ".ogg", ".opus"])
def test_tags_are_written(tmp_path, suffix):
    path = encode(tmp_path / f"tone{suffix}", TONE, tags={"artist": "Sinus Ü"})
    assert mutagen.File(path, easy=True)["artist"] == ["Sinus Ü"]
