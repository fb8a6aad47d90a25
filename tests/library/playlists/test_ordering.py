import shutil
from itertools import pairwise

import numpy as np
import pytest

from tunekin import Library
from tunekin.audio.composer import compose
from tunekin.audio.encode import encode
from tunekin.errors import TunekinError
from tunekin.library.playlists.rules import parse_key

SEED, END = "techno study 1", "ambient study 1"


def steps(library, tracks):
    return np.linalg.norm(np.diff(library.vectors([t.id for t in tracks]), axis=0), axis=1)


def test_a_mix_starts_at_its_seed_and_stays_near_it(library):
    tracks = library.playlist(SEED, count=5)
    assert tracks[0] == library.resolve(SEED)
    assert len(set(tracks)) == 5
    assert set(tracks[1:]) <= {match.track for match in library.similar(SEED, 10)}


def test_each_seed_opens_an_equal_part(library):
    tracks = library.playlist(SEED, END, count=6)
    assert [tracks[0], tracks[3]] == [library.resolve(SEED), library.resolve(END)]


@pytest.mark.parametrize("to", [None, END])
def test_minutes(library, to):
    assert len(library.playlist(SEED, to=to, minutes=1.1)) == 6  # of 12 s each


def test_a_path_is_smoother_than_its_tracks_shuffled(library):
    tracks = library.playlist(SEED, to=END, count=8, artist_gap=0)
    assert (tracks[0], tracks[-1]) == (library.resolve(SEED), library.resolve(END))
    assert len(set(tracks)) == 8
    rng = np.random.default_rng(0)
    others = [[tracks[0], *rng.permutation(tracks[1:-1]), tracks[-1]] for _ in range(20)]
    costs = [np.sum(steps(library, order) ** 2) for order in (tracks, *others)]
    assert costs[0] < np.quantile(costs[1:], 0.2)


@pytest.mark.parametrize(("to", "gap"), [(None, 2), (None, 5), (END, 2)])
def test_artists_are_spaced_out(library, to, gap):
    artists = [track.artist for track in library.playlist(SEED, to=to, count=10, artist_gap=gap)]
    assert all(artist not in artists[i + 1 : i + 1 + gap] for i, artist in enumerate(artists))


def test_filters_use_the_files_own_tags(library):
    seed = library.resolve(SEED)
    key = library.resolve(END).key
    for rules, passes in [
        ({"bpm": (100, 120)}, lambda track: 100 <= track.bpm <= 120),
        ({"years": (2002, 2003)}, lambda track: track.year in (2002, 2003)),
        ({"keys": f"{key} major"}, lambda track: track.key == key),
        ({"among": [3, 5]}, lambda track: track.id in (3, 5)),
    ]:
        expected = set(filter(passes, library.tracks())) | {seed}
        assert 1 < len(expected) < 24
        assert set(library.playlist(seed, **rules)) == expected


def test_tags_steer(library):
    chosen = [track for track in library.tracks() if track.genres == ("ambient",)]
    for track in chosen:
        library.confirm(track, "my sunday")
    assert set(library.playlist(SEED, count=7, tags="My Sunday")[1:]) == set(chosen)
    assert set(library.playlist(count=6, tags="my sunday")) == set(chosen)
    assert set(library.playlist(SEED, without="my sunday")) == set(library.tracks()) - set(chosen)


def test_away_leaves_a_track_out_and_keeps_off_its_neighbours(library):
    plain = library.playlist(SEED, count=12)
    avoided = next(track for track in plain if track.genres != ("techno",))
    steered = library.playlist(SEED, count=12, away=avoided)

    def distance(tracks):
        vectors = library.vectors([track.id for track in tracks if track != avoided])
        return np.linalg.norm(vectors - library.vector(avoided), axis=1).mean()

    assert avoided not in steered
    assert distance(steered) > distance(plain)


def test_copies_and_odd_lengths_are_left_out(library, own):
    shutil.copy(own / "rock.flac", own / "rock copy.flac")
    encode(own / "untagged.mp3", 0.5 * compose("ambient").samples)
    encode(own / "techno.mp3", compose("techno").samples)
    jingle = encode(own / "jingle.wav", compose("rock", 7, seconds=2).samples)
    library.scan(own, jobs=1)
    tracks = library.playlist(own / "techno.flac")
    assert len(tracks) == 4
    assert jingle in [t.path for t in library.playlist(own / "techno.flac", seconds=(0, np.inf))]


def test_a_library_of_three_tracks(library, own):
    library.forget(own / "classical.flac")
    first, *others = library.tracks()
    assert set(library.playlist(first)) == {first, *others}
    assert library.playlist(first, to=others[0]) == [first, others[1], others[0]]


def test_a_seed_outside_the_library(library, tmp_path):
    path = encode(tmp_path / "new.flac", compose("rock", 9).samples)
    tracks = library.playlist(path, count=3)
    assert (tracks[0].path, len(tracks), len(library)) == (path.resolve(), 3, 24)


@pytest.mark.parametrize(
    ("seeds", "rules", "message"),
    [
        ([], {}, "needs a start"),
        ([SEED], {"to": SEED}, "two different tracks"),
        ([SEED, END], {"count": 1}, "room for 1"),
        ([SEED], {"count": 1001}, "1 to 1000"),
        ([SEED], {"minutes": float("nan")}, "more than 0 minutes"),
        ([SEED], {"keys": ["H#"]}, "not a key"),
        ([SEED], {"tags": ["no such tag"]}, "no tag"),
        ([SEED], {"tags": ["Hip-Hop"], "without": ["hiphop"]}, "both"),
    ],
)
def test_faults_are_named(library, seeds, rules, message):
    with pytest.raises(TunekinError, match=message):
        library.playlist(*seeds, **rules)


def test_an_empty_library_says_to_scan(music, tmp_path):
    with Library(tmp_path) as library, pytest.raises(TunekinError, match="scan"):
        library.playlist(next(music.rglob("*.flac")))


def test_keys_in_every_notation():
    assert {parse_key(text) for text in ("F#m", "Gb minor", "f♯ min", "11A", "4m")} == {(6, True)}
    assert {parse_key(text) for text in ("Bb", "A# major", "B-flat", "06B", "11d")} == {(10, False)}
    tonics = [parse_key(f"{hour}B")[0] for hour in range(1, 13)]
    assert {(b - a) % 12 for a, b in pairwise(tonics)} == {7}
    assert {parse_key(text) for text in ("", "o", "13A", "Hm")} == {None}
