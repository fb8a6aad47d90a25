"""The measured blocks, on signals with known answers and against librosa."""

import librosa
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import logm

from tunekin.audio import SAMPLE_RATE, SEGMENT_SAMPLES
from tunekin.audio.composer import compose
from tunekin.features.analysis import statistics
from tunekin.features.catalog import BLOCKS, NOTES
from tunekin.features.descriptors import descriptors
from tunekin.features.spectra import levelled, spectra

TIME = np.arange(SEGMENT_SAMPLES) / SAMPLE_RATE
NOISE = np.random.default_rng(0).normal(0, 0.1, SEGMENT_SAMPLES)
MUSIC = compose("rock", seconds=5).samples


def measured(samples):
    """Column name -> value."""
    rows = statistics(spectra([np.asarray(samples, np.float32)]))
    sources = (rows[name] for name in ("chroma", "timbre", "autocorrelation", "power"))
    rows["descriptors"] = descriptors(*sources)[None]
    blocks = ("aggregate", "texture", "descriptors")
    return {c: value for b in blocks for c, value in zip(BLOCKS[b], rows[b][0], strict=True)}


def strongest(columns, prefix):
    return max((name for name in columns if name.startswith(prefix)), key=columns.get)


def tone(note):
    return np.sin(2 * np.pi * librosa.note_to_hz(note) * TIME)


def clicks(bpm, accents=(1,)):
    beats = TIME * bpm / 60
    return (
        NOISE * np.exp(-(beats % 1) * 3000 / bpm) * np.take(accents, beats.astype(int), mode="wrap")
    )


def test_the_aggregate_has_the_papers_size():
    assert len(BLOCKS["aggregate"]) == 466


@pytest.fixture(scope="module")
def reference_mel():
    return librosa.feature.melspectrogram(
        y=levelled(MUSIC), sr=SAMPLE_RATE, n_fft=512, hop_length=256, n_mels=96, center=False
    )


def test_mel_power_is_librosas(reference_mel):
    np.testing.assert_allclose(spectra([MUSIC]).mel_power[0], reference_mel, rtol=1e-3, atol=1e-7)


@pytest.mark.parametrize(("name", "order"), [("mfcc", 0), ("dmfcc", 1), ("ddmfcc", 2)])
def test_mfccs_and_their_derivatives_are_librosas(reference_mel, name, order):
    series = librosa.feature.mfcc(S=10 * np.log10(1 + 1e4 * reference_mel), n_mfcc=20)
    if order:
        series = librosa.feature.delta(series, order=order)[:, 4:-4]
    columns = measured(MUSIC)
    for moment, expected in (("mean", series.mean(axis=1)), ("std", series.std(axis=1))):
        ours = [columns[f"{name}_{moment}_{k}"] for k in range(20)]
        np.testing.assert_allclose(ours, expected, rtol=1e-3, atol=2e-3)


def test_the_autocorrelation_is_librosas(reference_mel):
    level = np.log10(1 + 1e4 * reference_mel)
    envelope = librosa.onset.onset_strength(S=level, center=False)[1:]
    expected = librosa.autocorrelate(envelope - envelope.mean())
    columns = measured(MUSIC)
    ours = [columns[f"autocorrelation_{lag}"] for lag in range(1, 179)]
    np.testing.assert_allclose(ours, expected[1:179] / expected[0], atol=1e-3)


def test_constant_q_and_chroma_follow_librosas():
    music = compose("classical", seconds=5).samples
    reference = np.abs(librosa.cqt(music, sr=SAMPLE_RATE, scale=False))
    reference /= librosa.filters.wavelet_lengths(
        freqs=librosa.cqt_frequencies(84, fmin=librosa.note_to_hz("C1")), sr=SAMPLE_RATE
    )[0][:, None]
    ours = spectra([music])
    amplitude = 10 ** (ours.constant_q[0] / 20)
    assert np.corrcoef(amplitude.mean(axis=1), reference.mean(axis=1))[0, 1] > 0.95
    chroma = librosa.feature.chroma_cqt(C=reference, bins_per_octave=12)
    assert np.corrcoef(ours.chroma[0].mean(axis=1), chroma.mean(axis=1))[0, 1] > 0.95


def test_the_covariance_logarithm_is_scipys():
    shared = spectra([MUSIC])
    expected = logm(np.cov(shared.mfcc[0], bias=True) + 0.5 * np.eye(20))
    ours = statistics(shared)["covariance"][0]
    np.testing.assert_allclose(ours, expected[np.triu_indices(20)], atol=1e-3)


@pytest.mark.parametrize("note", ["A2", "C3", "F#4", "A4", "B6"])
def test_a_tone_peaks_at_its_pitch(note):
    columns = measured(tone(note))
    assert strongest(columns, "cqt_mean") == f"cqt_mean_{note}"
    assert strongest(columns, "chroma_mean") == f"chroma_mean_{note[:-1]}"


@pytest.mark.parametrize("bpm", [80, 97, 120, 128, 150])
def test_clicks_give_their_tempo(bpm):
    assert measured(clicks(bpm))["tempo"] == pytest.approx(bpm, rel=0.015)


@pytest.mark.parametrize("beats", [3, 4])
def test_accents_give_the_meter(beats):
    accents = [1] + [0.1] * (beats - 1)
    assert measured(clicks(132, accents) + 0.02 * NOISE)["meter"] == beats


@pytest.mark.parametrize(
    ("chord", "tonic", "mode"),
    [("C4 E4 G4", "C", 1), ("A3 C4 E4", "A", 0), ("F#3 A#3 C#4", "F#", 1), ("D4 F4 A4", "D", 0)],
)
def test_a_triad_gives_its_key_and_mode(chord, tonic, mode):
    columns = measured(sum(map(tone, chord.split())))
    assert (NOTES[int(columns["key"])], columns["mode"]) == (tonic, mode)


def test_loudness_is_the_rms_below_the_peaks():
    assert measured(tone("A4"))["loudness"] == pytest.approx(-3.01, abs=0.05)
    assert measured(np.sign(tone("A4")))["loudness"] == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize(("hertz", "column"), [(0.8, "0.5-1.1Hz"), (6, "4.9-7.5Hz")])
def test_a_tremolo_shows_at_its_rate(hertz, column):
    columns = measured(NOISE * (1.2 + np.sin(2 * np.pi * hertz * TIME)))
    assert strongest(columns, "modulation_band4") == f"modulation_band4_{column}"


def test_noise_is_flatter_than_a_tone():
    noise, sine = measured(NOISE), measured(tone("A4"))
    assert noise["flatness_mean_band1"] > sine["flatness_mean_band1"] + 1
    assert noise["crest_mean_band1"] < sine["crest_mean_band1"] - 1


def test_transposing_leaves_the_intervals_alone():
    low, high = (measured(sum(map(tone, c.split()))) for c in ("C5 E5 G5", "D#5 G5 A#5"))
    for k in range(1, 7):
        assert low[f"interval_mean_{k}"] == pytest.approx(high[f"interval_mean_{k}"], abs=0.03)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(
    decibels=st.floats(-70, 40),
    mix=st.tuples(st.floats(0.01, 1), st.floats(0, 1), st.floats(0, 1)),
)
def test_every_value_is_finite_and_ignores_a_gain(decibels, mix):
    samples = np.array(mix) @ np.stack([MUSIC, NOISE, tone("A4")])
    plain, scaled = (
        statistics(spectra([(samples * gain).astype(np.float32)]))
        for gain in (1, 10 ** (decibels / 20))
    )
    for name, values in plain.items():
        assert values.dtype == np.float32
        assert np.isfinite(values).all()
        np.testing.assert_allclose(scaled[name], values, rtol=0.01, atol=0.01)
