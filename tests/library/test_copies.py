from dataclasses import replace
from pathlib import Path

import numpy as np

from tunekin.library import copies
from tunekin.library.records import Track

TRACK = Track(1, Path("/music/03 - Song.mp3"), "", 200.0)


def test_fingerprints_are_unit_vectors_that_ignore_the_level(library):
    aggregates = library.blocks(copies.BLOCK)
    prints = copies.fingerprints(aggregates)
    aggregates[:, :84] += 6
    np.testing.assert_allclose(np.linalg.norm(prints, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(copies.fingerprints(aggregates), prints, atol=1e-4)


def test_distinct_tracks_are_not_merged(library):
    assert copies.firsts(library.tracks(), library.blocks(copies.BLOCK)) == list(range(24))


def test_a_title_lets_copies_differ_more_but_not_in_length():
    near, noise = np.random.default_rng(0).standard_normal((2, 466), np.float32)
    others = [
        (replace(TRACK, path=Path("a.mp3")), near + 0.05 * noise),
        (replace(TRACK, path=Path("b.mp3")), near + 0.25 * noise),
        (replace(TRACK, title="SONG!", duration=203), near - 0.25 * noise),
        (replace(TRACK, duration=230), near),
        (TRACK, -near),
    ]
    tracks, rows = zip((TRACK, near), *others, strict=True)
    assert copies.firsts(tracks, np.stack(rows)) == [0, 0, 2, 0, 4, 5]


def test_another_rendering_of_a_piece_is_not_a_copy():
    near, noise = np.random.default_rng(0).standard_normal((2, 466), np.float32)
    rows = np.stack([near, near + 0.25 * noise])
    assert 0.2 < np.linalg.norm(np.subtract(*copies.fingerprints(rows))) < 0.3
    song = replace(TRACK, artist="Ann", title="Song")
    for other, first in [
        (replace(song, title="Reprise", duration=196), 1),
        (replace(song, artist="A Cover Band"), 1),
        (replace(song, artist="", duration=196), 0),
    ]:
        assert copies.firsts([song, other], rows) == [0, first]
