import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tunekin.library import atlas


def places(library):
    snapshot = library.snapshot()
    return dict(zip(snapshot.ids.tolist(), atlas.places(library, snapshot).tolist(), strict=True))


@pytest.mark.parametrize("landmarks", [24, 16])
def test_tracks_lie_beside_others_of_their_style(library, monkeypatch, landmarks):
    monkeypatch.setattr(atlas, "LANDMARKS", landmarks)
    flat = atlas.places(library, library.snapshot())
    assert 0.9 < np.abs(flat).max() <= 1
    nearest = (cdist(flat, flat) + 9 * np.eye(24)).argmin(axis=1)
    styles = np.array([path.parent.name for path in library.column("path")])
    assert (styles[nearest] == styles).mean() > 0.7  # chance is 0.22


def test_tracks_stay_put_until_the_collection_has_grown_by_half(library, music, inline_workers):
    library.forget(music / "rock", music / "techno")
    twelve = places(library)
    library.scan(music / "rock", jobs=1)
    eighteen = places(library)
    assert len(eighteen) == 18
    assert twelve.items() <= eighteen.items()
    library.scan(music / "techno", jobs=1)
    assert not twelve.items() <= places(library).items()


def test_a_damaged_file_is_made_again(library):
    before, path = places(library), library.folder / "map.npz"
    for damage in (path.read_bytes()[:300], b""):
        path.write_bytes(damage)
        assert places(library) == before


@pytest.mark.parametrize("count", [1, 3, 4])
def test_a_few_copies_of_one_file_have_a_map(library, own, count):
    library.forget(own)
    (copies := own.with_name("copies")).mkdir()
    for number in range(count):
        (copies / f"{number}.flac").write_bytes((own / "rock.flac").read_bytes())
    library.scan(copies, jobs=1)
    assert len({tuple(place) for place in places(library).values()}) == count


def test_a_track_takes_the_colour_of_its_best_tag_or_none(library):
    group = library.vocabulary()[0].group
    names = [tag.name for tag in library.vocabulary() if tag.group == group]
    first, second = library.tracks()[:2]
    for name in names:
        library.reject(first, name)
        library.reject(second, name)
    library.confirm(second, names[-1])
    tags, leaders = atlas.leading_tags(library, library.snapshot(), group, 100)
    assert leaders[0] == -1
    assert tags[leaders[1]].name == names[-1]
    assert len(atlas.leading_tags(library, library.snapshot(), group, 1)[0]) == 1
