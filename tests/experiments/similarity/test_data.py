import itertools
import shutil

import numpy as np
import pytest

from tunekin.errors import TunekinError
from tunekin.experiments.similarity.data import load
from tunekin.learn.triplets import agrees

CLIPS = range(11, 19)


def write(path, rows):
    path.write_text("".join("\t".join(f'"{cell}"' for cell in row) + "\n" for row in rows))


@pytest.fixture
def download(tmp_path):
    """In each trio the highest id has three votes; the first trio comes again, reordered."""
    fields = ("id", "numvotes", "mp3_path")
    trios = [(*trio, 0, 0, 3) for trio in itertools.combinations(CLIPS, 3)]
    trios.append((13, 11, 12, 1, 0, 0))
    write(
        tmp_path / "comparisons_final.csv",
        [
            [f"clip{place}_{field}" for field in fields for place in (1, 2, 3)],
            *([*trio, *(f"a/{clip}.flac" for clip in trio[:3])] for trio in trios),
        ],
    )
    tags = [[clip, clip % 2, 0, int(clip == 12), f"a/{clip}.flac"] for clip in [5, *CLIPS[:-1]]]
    write(
        tmp_path / "annotations_final.csv", [["clip_id", "no voice", "a", "b", "mp3_path"], *tags]
    )
    return tmp_path


def test_the_authors_file_is_read_in_rows_of_its_features(mat):
    (mat.parent / "another.mat").write_bytes(b"something else")
    data = load(mat.parent)
    assert agrees(data.features[:, :1], data.triplets).all()
    assert sorted(np.concatenate([test for _, test in data.folds])) == [*range(len(data.triplets))]
    for (train, _), (inner, held) in zip(data.folds, data.inner_folds, strict=True):
        assert sorted([*inner, *held]) == [*train]


def test_the_download_gives_netted_votes_and_tags(download):
    data = load(download)
    assert "no audio" in data.description
    assert data.features[:, 1].tolist() == [1, 0, 1, 0, 1, 0, 1, 0]
    assert data.features.shape == (8, 2)
    weights = dict(zip(map(tuple, data.triplets.tolist()), data.weights, strict=True))
    assert (len(weights), weights[1, 0, 2], weights[1, 0, 3]) == (2 * 56, 4, 3)


def test_unpacked_audio_adds_descriptors_and_an_empty_file_is_left_out(download, music):
    (download / "a").mkdir()
    for clip, file in zip(CLIPS, sorted(music.glob("*/*"))[::3], strict=True):
        shutil.copy(file, download / f"a/{clip}.flac")
    (download / "a/18.flac").write_bytes(b"")
    data = load(download / "comparisons_final.csv", jobs=1)
    assert (len(data.features), len(data.triplets)) == (7, 2 * 35)
    assert data.features.shape[1] > 50
    assert (data.features.min(), data.features.max()) == (0, 1)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("comparisons_final.csv", "<html>Not found</html>", "no header"),
        ("annotations_final.csv", "clip_id\trock\n11\tyes\n", "row 2: rock is 'yes'"),
        ("annotations_final.csv", "clip_id\trock\n5\t1\n", "tags no compared clip"),
    ],
)
def test_a_damaged_download_is_named(download, name, content, cause):
    (download / name).write_text(content)
    with pytest.raises(TunekinError, match=cause):
        load(download)


def test_other_paths_are_refused(mat):
    mat.write_bytes(mat.read_bytes()[:500])
    for path, cause in ((mat, "not a MATLAB"), (mat.parent, "neither"), (mat / "x", "There is no")):
        with pytest.raises(TunekinError, match=cause):
            load(path)
