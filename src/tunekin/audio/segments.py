"""Chooses the 5 s segments of a track that are analysed."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tunekin.audio import SAMPLE_RATE, SEGMENT_SAMPLES, SEGMENT_SECONDS, Floats, Span
from tunekin.audio.file import AudioFile

DEFAULT_SEGMENTS = 8
MIN_SOUND_SECONDS = 0.5
_STEP = SAMPLE_RATE // 50  # silence is looked for in steps of 20 ms
_SILENCE = 10 ** (-80 / 20)  # a peak below this is no more than 16-bit dither
_RANGE = 10 ** (-50 / 20)  # so is one this far below the music around it


class Sound(NamedTuple):
    start: float  # seconds into the track
    seconds: float  # from the first sound in the segment to the last
    peak: float


class Segment(NamedTuple):
    sound: Sound
    samples: Floats  # always 5 s: a shorter sound is repeated


def _segment(start: float, samples: Floats) -> Segment | None:
    """None where there is too little to hear."""
    if len(samples) < _STEP:
        return None
    steps = samples[: len(samples) // _STEP * _STEP].reshape(-1, _STEP)
    peaks = (steps.max(axis=1) - steps.min(axis=1)) / 2
    sounding = np.flatnonzero(peaks > max(_SILENCE, peaks.max() * _RANGE))
    if not len(sounding):
        return None
    sound = samples[sounding[0] * _STEP : (sounding[-1] + 1) * _STEP]
    seconds = len(sound) / SAMPLE_RATE
    if seconds < MIN_SOUND_SECONDS - _STEP / SAMPLE_RATE:
        return None
    kept = samples if seconds > 0.8 * SEGMENT_SECONDS else sound
    filled = np.resize(kept - kept.mean(), SEGMENT_SAMPLES)
    return Segment(Sound(start, seconds, float(peaks.max())), filled)


def worth_keeping(sounds: Sequence[Sound]) -> NDArray[np.bool_]:
    """Which of a track's segments are its music, and not a last scrap or hiss between songs."""
    _, seconds, peaks = np.transpose(sounds)
    audible = peaks >= _RANGE * np.quantile(peaks, 0.9, method="lower")
    full = seconds >= min(SEGMENT_SECONDS / 2, seconds[audible].max())
    keep: NDArray[np.bool_] = audible & full
    return keep


def _kept(segments: list[Segment]) -> list[Segment]:
    if not segments:
        return []
    return list(compress(segments, worth_keeping([segment.sound for segment in segments])))


def _pieces(chunks: Iterator[Floats]) -> Iterator[Floats]:
    rest = np.empty(0, np.float32)
    for chunk in chunks:
        rest = np.concatenate([rest, chunk])
        while len(rest) >= SEGMENT_SAMPLES:
            yield rest[:SEGMENT_SAMPLES]
            rest = rest[SEGMENT_SAMPLES:]
    yield rest


def every_segment(audio: AudioFile, span: Span | None = None) -> Iterator[Segment]:
    """Each 5 s that sounds, streaming. The caller applies `worth_keeping` when it has them all."""
    before, found = np.empty(0, np.float32), False
    straddling = None
    for index, piece in enumerate(_pieces(audio.stream(span))):
        start = float(index * SEGMENT_SECONDS)
        if segment := _segment(start, piece):
            found = True
            yield segment
        elif not (found or straddling):  # the track's only sound may lie across a boundary
            both = np.concatenate([before, piece[:SAMPLE_RATE]])
            straddling = _segment(start - len(before) / SAMPLE_RATE, both)
        before = piece[-SAMPLE_RATE:]
    if straddling and not found:
        yield straddling


def _spread_over_sound(audio: AudioFile, span: Span | None, count: int) -> list[Segment]:
    """Reads the whole track, thinning what it holds so that memory stays flat."""
    held: list[Segment] = []
    every = 1
    for index, segment in enumerate(every_segment(audio, span)):
        if index % every == 0:
            held.append(segment)
        if len(held) == 16 * count:
            held, every = held[::2], 2 * every
    held = _kept(held)
    if len(held) <= count:
        return held
    return [held[int((slot + 0.5) * len(held) / count)] for slot in range(count)]


def sampled_segments(
    audio: AudioFile, span: Span, length: float, count: int = DEFAULT_SEGMENTS
) -> list[Segment]:
    """At most `count` segments, spread evenly over the sounding part of a track of `length` s."""
    if length > (count + 1) * SEGMENT_SECONDS:
        starts = (np.arange(count) + 0.5) * length / count - SEGMENT_SECONDS / 2
        found = [
            _segment(start, audio.read((span[0] + start, span[0] + start + SEGMENT_SECONDS)))
            for start in starts.tolist()
        ]
        segments = _kept([segment for segment in found if segment])
        if len(segments) >= 0.75 * count:
            return segments
    return _spread_over_sound(audio, span, count)
