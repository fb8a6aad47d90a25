import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tunekin.audio.composer import compose
from tunekin.library.duplicates.listening import RATE, Sound, compare

MUSIC = compose("classical", 0, 40, rate=RATE).samples
OTHER = compose("rock", 0, 40, rate=RATE).samples
NOISE = np.random.default_rng(0).standard_normal(len(MUSIC)).astype(np.float32)


def at(start, end=None):
    return slice(start * RATE, end and end * RATE)


def mixed(span, other, keep=1):
    samples = MUSIC.copy()
    samples[span] = keep * samples[span] + other[span] * MUSIC.std() / other.std()
    return samples


def heard(samples):
    return compare(Sound(MUSIC), Sound(samples))


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(-4 * RATE, 4 * RATE), st.sampled_from([-1, 0.01, 3]))
def test_a_gain_an_offset_and_faint_noise_leave_the_recording_the_same(shift, gain):
    samples = gain * (MUSIC + 0.03 * MUSIC.std() * NOISE)
    result = heard(np.pad(samples, (shift, 0)) if shift > 0 else samples[-shift:])
    assert result.relation == "same recording"
    assert result.offset == pytest.approx(shift / RATE, abs=0.001)


@pytest.mark.parametrize(
    ("samples", "relation", "seconds"),
    [
        (MUSIC[at(0, 25)], "shortened", 15),
        (MUSIC[at(10)], "shortened", 10),
        (np.r_[MUSIC[at(0, 12)], MUSIC[at(25)]], "shortened", 13),
        (mixed(at(20, 21), OTHER, keep=0), "altered", 1),
        (mixed(at(20, 22), NOISE, keep=0), "altered", 2),
        (MUSIC + 0.5 * MUSIC.std() * NOISE * (np.arange(len(MUSIC)) < 10 * RATE), "altered", 10),
        (np.r_[MUSIC, OTHER[at(0, 10)]], "altered", 10),
    ],
    ids=["end cut", "start cut", "middle cut", "bleep", "noise", "overdub", "longer"],
)
def test_versions_are_told_from_the_same_recording(samples, relation, seconds):
    result = heard(samples)
    assert result.relation == relation
    assert result.differs == pytest.approx(seconds, abs=2)


def test_a_muted_passage_is_an_alteration():
    samples = MUSIC.copy()
    samples[at(20, 22)] = 0
    assert heard(samples).relation == "altered"


def test_a_cut_version_with_something_added_is_not_just_shorter():
    assert heard(mixed(at(5, 10), OTHER)[at(0, 25)]).relation == "altered"


@pytest.mark.parametrize(
    "samples",
    [OTHER, compose("classical", 3, 40, rate=RATE).samples, 0 * MUSIC, MUSIC[:100], MUSIC[:0]],
    ids=["other style", "same artist", "silence", "scrap", "empty"],
)
def test_other_sounds_are_unrelated(samples):
    assert heard(samples) is None
