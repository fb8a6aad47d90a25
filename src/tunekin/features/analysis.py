"""One pass over a track's audio, giving every feature block."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from tunekin.audio import Floats, Span
from tunekin.audio.file import AudioFile
from tunekin.audio.segments import (
    MIN_SOUND_SECONDS,
    Segment,
    Sound,
    every_segment,
    sampled_segments,
    worth_keeping,
)
from tunekin.errors import UndecodableError
from tunekin.features import projections, starter
from tunekin.features.aggregate import aggregate, onset_autocorrelation
from tunekin.features.catalog import N_TIMBRE
from tunekin.features.descriptors import descriptors
from tunekin.features.spectra import Spectra, moments, spectra
from tunekin.features.texture import covariance_logarithm, texture

_BATCH = 8


@dataclass(frozen=True)
class Analysis:
    """A track's features, all float32. `catalog.BLOCKS` names each block's columns."""

    duration: float
    """Seconds."""
    starts: Floats
    """(n,): where each analysed segment starts, in seconds."""
    segments: dict[str, Floats]
    """(n, columns) for `aggregate`, `texture`, `embedding` and `tags`."""
    blocks: dict[str, Floats]
    """(columns,) for every block: the track as a whole."""


def statistics(shared: Spectra) -> dict[str, Floats]:
    """What is measured on each segment without learned weights, a row a segment."""
    autocorrelation = onset_autocorrelation(shared)
    return {
        "aggregate": aggregate(shared, autocorrelation),
        "texture": texture(shared),
        "covariance": covariance_logarithm(shared),
        "chroma": moments(shared.chroma),
        "timbre": moments(shared.mfcc[:, :N_TIMBRE]),
        "autocorrelation": autocorrelation,
        "power": shared.power,
    }


def _measure(segments: Iterable[Segment]) -> tuple[Floats, dict[str, Floats]]:
    """The starts and the measurements of the segments worth keeping."""
    sounds: list[Sound] = []
    batches = []
    remaining = iter(segments)
    while batch := list(islice(remaining, _BATCH)):
        sounds += [segment.sound for segment in batch]
        shared = spectra([segment.samples for segment in batch])
        batches.append(statistics(shared) | starter.listen(shared))
    if not sounds:
        raise UndecodableError(f"it is silent, or has less than {MIN_SOUND_SECONDS} s of sound")
    keep = worth_keeping(sounds)
    rows = {name: np.concatenate([b[name] for b in batches])[keep] for name in batches[0]}
    return np.array([sound.start for sound in sounds], np.float32)[keep], rows


def summarise(segments: Iterable[Segment], duration: float) -> Analysis:
    """The analysis of a track, given the segments chosen from it."""
    starts, rows = _measure(segments)
    mean = {name: values.mean(axis=0) for name, values in rows.items()}
    blocks = {
        "aggregate": mean["aggregate"],
        "descriptors": descriptors(
            rows["chroma"], rows["timbre"], rows["autocorrelation"], rows["power"]
        ),
        "texture": mean["texture"],
        "projection": projections.projection(mean),
        "embedding": mean["embedding"],
        "signature": mean["signature"],
        "tags": starter.tag_scores(mean["tag_logits"], mean["noise"]),
    }
    blocks["default"] = projections.default_vector(mean)
    by_segment = {name: rows[name] for name in ("aggregate", "texture", "embedding")}
    by_segment["tags"] = starter.tag_scores(rows["tag_logits"], rows["noise"])
    return Analysis(duration, starts, by_segment, blocks)


def analyze(
    source: str | os.PathLike[str] | AudioFile, *, whole: bool = False, span: Span | None = None
) -> Analysis:
    """Analyse a file, or a span of it: from a sample of its segments, or with `whole` from all."""
    if not isinstance(source, AudioFile):
        with AudioFile(source) as audio:
            return analyze(audio, whole=whole, span=span)
    start, end = span = span or (0.0, None)
    length = min(source.duration, np.inf if end is None else end) - start
    segments = every_segment(source, span) if whole else sampled_segments(source, span, length)
    return summarise(segments, length)
