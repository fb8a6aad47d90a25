"""Patches labelled by the teachers, on disk in shards. Each shard is made from its own seed."""

from collections import Counter
from pathlib import Path

import numpy as np
import torch

from training import augment
from training.corpus import SHARES, WORK, clips, save
from training.teacher import PATCH_FRAMES, Teacher
from tunekin.features.spectra import N_MELS

PAIRS = 1000
PATCH_STEP = 1 / 32  # patches are stored as bytes, in steps of this many bels
DEVELOPMENT = -1  # the shard of held-out artists, not augmented
_NOISE_SHARE = 0.015
_PLAIN_SHARE = 0.15
_SECOND_TEACHER_EVERY = 3  # it costs three times the first, so it labels a third of the pairs


def path(number: int) -> Path:
    return WORK / "shards" / f"{number}.npy"


def _pairs(number: int) -> tuple[list[np.ndarray], list[int]]:
    """The shard's pairs of patches, and the track of each (-1 for noise)."""
    rng = np.random.default_rng(number + 1)
    pool = [clip for clip in clips() if clip.held_out == (number == DEVELOPMENT)]
    counts = Counter(clip.source for clip in pool)
    odds = np.array([SHARES[clip.source] / counts[clip.source] for clip in pool])
    pairs, tracks = [], []
    for track, other in rng.choice(len(pool), (PAIRS, 2), p=odds / odds.sum()):
        draw = rng.random()
        if number == DEVELOPMENT or draw < _PLAIN_SHARE:
            pairs.append(augment.plain_pair(pool[track].samples(), rng))
        elif draw < 1 - _NOISE_SHARE:
            pairs.append(augment.augmented_pair(pool[track].samples(), pool[other].samples(), rng))
        else:
            pairs.append(augment.noise_pair(rng))
            track = -1
        tracks.append(track)
    return pairs, tracks


def build(number: int) -> None:
    """Write one shard, unless it is there. A row is a pair; `mtt` is NaN where not labelled."""
    if path(number).exists():
        return
    msd, mtt = Teacher("MSD"), Teacher("MTT")
    pairs, tracks = _pairs(number)
    patches = np.round(np.stack(pairs) / PATCH_STEP).clip(0, 255).astype(np.uint8)
    heard = torch.from_numpy(patches).float() * PATCH_STEP
    embeddings, hints = map(torch.stack, zip(*map(msd, heard), strict=True))
    shard = np.zeros(
        PAIRS,
        [
            ("track", "i4"),
            ("patch", "u1", (2, PATCH_FRAMES, N_MELS)),
            ("hints", "f2", hints.shape[1:]),
            ("msd", "f2", embeddings.shape[1:]),
            ("mtt", "f2", embeddings.shape[1:]),
        ],
    )
    shard["track"], shard["patch"], shard["mtt"] = tracks, patches, np.nan
    shard["hints"], shard["msd"] = hints.numpy(), embeddings.numpy()
    every = 1 if number == DEVELOPMENT else _SECOND_TEACHER_EVERY
    shard["mtt"][::every] = [mtt(pair)[0].numpy() for pair in heard[::every]]
    save(path(number), np.save, shard)


def load(number: int) -> np.ndarray:
    return np.load(path(number), mmap_mode="r")
