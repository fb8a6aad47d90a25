import mutagen
import numpy as np
import pytest

from tunekin.audio.composer import NOTES, STYLES, compose, write_collection


@pytest.mark.parametrize("style", STYLES)
def test_a_seed_gives_one_piece(style):
    first, again, other = (compose(style, seed, 2).samples for seed in (0, 0, 1))
    assert first.dtype == np.float32
    assert np.abs(first).max() == pytest.approx(0.8)
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_the_stated_tempo_is_played():
    piece = compose("techno", 3, 8, bpm=120)
    level = np.abs(piece.samples).reshape(-1, 160).mean(axis=1)  # 100 values a second
    level -= level.mean()
    assert max(range(35, 70), key=lambda lag: level[lag:] @ level[:-lag]) == 50


def test_the_stated_key_is_played():
    piece = compose("ambient", 1, 4, key="F#")
    hertz = np.fft.rfftfreq(len(piece.samples), 1 / piece.rate)[1:]
    classes = np.round(69 + 12 * np.log2(hertz / 440)).astype(int) % 12
    power = np.bincount(classes, np.abs(np.fft.rfft(piece.samples))[1:] ** 2)
    scale = [NOTES.index(note) for note in ("F#", "G#", "A#", "B", "C#", "D#", "F")]
    assert power.argmax() == scale[0]
    assert power[scale].sum() > 0.98 * power.sum()


def test_a_collection_is_tagged_as_synthetic(tmp_path):
    files = [mutagen.File(path) for path in write_collection(tmp_path, 4, 1)]
    assert [file["genre"][0] for file in files] == list(STYLES)
    assert all(file["artist"][0].startswith("Synthetic") for file in files)
