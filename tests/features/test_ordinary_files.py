"""However a recording is stored or damaged, its nearest neighbour is its clean copy."""

import numpy as np
import pytest
from mutagen.flac import FLAC, Picture
from mutagen.id3 import APIC, ID3

import tunekin
from tunekin.audio.composer import STYLES, compose
from tunekin.audio.encode import CODECS, encode

RATE = 44100
MUSIC = compose("rock", 0, 15, rate=RATE).samples
BARE_MP3 = {"write_xing": "0", "id3v2_version": "0"}
JPEG = b"\xff\xd8\xff\xe0" + bytes(2000)


def save(path, samples, **settings):
    return encode(path, samples, RATE, **settings)


def vector(path):
    return tunekin.analyze(path).blocks["default"]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """The vectors of MUSIC, then of other pieces, three of them in its style."""
    folder = tmp_path_factory.mktemp("clean")
    pieces = [("rock", seed) for seed in range(4)] + [(style, 4) for style in STYLES]
    paths = [save(folder / f"{s}{n}.wav", compose(s, n, 15, rate=RATE).samples) for s, n in pieces]
    return np.array([vector(path) for path in paths])


@pytest.fixture
def check(clean):
    def check(path, within=0.5):
        """`within` is a share of the distance to the nearest other piece."""
        own, *others = np.linalg.norm(clean - vector(path), axis=1)
        assert own < within * min(others)

    return check


@pytest.mark.parametrize("suffix", CODECS)
def test_codecs(check, tmp_path, suffix):
    check(save(tmp_path / f"a{suffix}", MUSIC, file_rate=48000, bit_rate=128_000))


@pytest.mark.parametrize("gain", [0.01, 0.3, 1.2])
def test_gains(check, tmp_path, gain):
    check(save(tmp_path / "a.flac", MUSIC * gain), within=0.2)


@pytest.mark.parametrize("rate", [22050, 48000, 96000, 192000])
def test_sample_rates(check, tmp_path, rate):
    check(save(tmp_path / "a.wav", MUSIC, file_rate=rate), within=0.2)


@pytest.mark.parametrize("rate", [8000, 11025, 16000])
def test_sample_rates_that_lose_the_top(check, tmp_path, rate):
    check(save(tmp_path / "a.wav", MUSIC, file_rate=rate), within=1)


@pytest.mark.parametrize("suffix", [".wav", ".wv"], ids=["interleaved", "planar"])
@pytest.mark.parametrize("channels", range(2, 9))
def test_channels(check, tmp_path, channels, suffix):
    planes = np.zeros((channels, len(MUSIC)))
    planes[-1] = MUSIC
    check(save(tmp_path / f"a{suffix}", planes), within=0.1)


@pytest.mark.parametrize("damage", [np.nan, np.inf, 1e30])
def test_impossible_float_samples(check, tmp_path, damage):
    samples = MUSIC.copy()
    samples[1000::50000] = damage
    check(save(tmp_path / "a.wav", samples, codec="pcm_f32le"))


def test_a_clip_under_a_second(tmp_path, clean):
    distances = np.linalg.norm(
        clean - vector(save(tmp_path / "a.wav", MUSIC[: RATE * 9 // 10])), axis=1
    )
    assert distances.argmin() == 0


def test_cover_art(check, tmp_path):
    mp3, flac = (save(tmp_path / f"a.{end}", MUSIC) for end in ("mp3", "flac"))
    tags, picture, file = ID3(), Picture(), FLAC(flac)
    tags.add(APIC(mime="image/jpeg", type=3, data=JPEG))
    tags.save(mp3)
    picture.mime, picture.data = "image/jpeg", JPEG
    file.add_picture(picture)
    file.save()
    check(mp3)
    check(flac)


def test_an_mp3_whose_rate_and_channels_change_midway(check, tmp_path):
    halves = np.split(MUSIC, 2)
    first = save(tmp_path / "1.mp3", halves[0], file_rate=32000, options=BARE_MP3)
    second = save(tmp_path / "2.mp3", halves[1], channels=2, options=BARE_MP3)
    (path := tmp_path / "a.mp3").write_bytes(first.read_bytes() + second.read_bytes())
    assert tunekin.analyze(path).duration == pytest.approx(15, abs=0.3)
    check(path, within=0.7)


@pytest.mark.parametrize("rates", [(48_000, 80_000), (80_000, 48_000)])
def test_variable_bit_rate_without_a_header(check, tmp_path, rates):
    parts = [
        save(
            tmp_path / "part.mp3", np.tile(MUSIC, times), bit_rate=rate, options=BARE_MP3
        ).read_bytes()
        for times, rate in zip((1, 3), rates, strict=True)
    ]
    (path := tmp_path / "a.mp3").write_bytes(b"".join(parts))
    analysis = tunekin.analyze(path)
    assert analysis.duration == pytest.approx(60, abs=0.3)
    assert analysis.starts[-1] > 50
    check(path, within=0.7)


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".ogg", ".wav"])
def test_a_cut_download(check, tmp_path, suffix):
    whole = save(path := tmp_path / f"a{suffix}", np.tile(MUSIC, 4)).read_bytes()
    path.write_bytes(whole[: len(whole) // 4 + 1])
    assert tunekin.analyze(path).duration == pytest.approx(15, abs=1.2)
    check(path, within=0.7)


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".m4a", ".ogg", ".opus"])
def test_a_few_damaged_frames(check, tmp_path, suffix):
    data = bytearray(save(path := tmp_path / f"a{suffix}", MUSIC, file_rate=48000).read_bytes())
    for share in (0.3, 0.5, 0.7):
        at = int(share * len(data))
        data[at : at + 200] = np.random.default_rng(at).bytes(200)
    path.write_bytes(data)
    check(path, within=0.8)


def test_silence_around_the_music(check, tmp_path):
    silence = np.zeros(100 * RATE)
    check(save(tmp_path / "a.flac", np.r_[silence, MUSIC, silence]), within=0.1)
