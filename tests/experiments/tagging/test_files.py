import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tunekin.errors import TunekinError
from tunekin.experiments.tagging import files

names = st.lists(st.text('ab é"/,.', min_size=1).map(lambda s: f"<{s}>"), min_size=1, unique=True)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(names, names, st.integers(0, 100))
def test_results_are_read_as_written(tmp_path_factory, clips, tags, seed):
    affinity, binary = (tmp_path_factory.mktemp("out") / name for name in "ab")
    scores = np.random.default_rng(seed).random((len(clips), len(tags)), np.float32)
    files.write_results(files.TagTable(clips, tags, scores), np.float32(0.5), affinity, binary)
    read = files.read_pairs(affinity)
    assert (read.clips, read.tags) == (clips, tags)
    assert read.values == pytest.approx(scores, rel=1e-6)
    assert np.array_equal(files.read_pairs(binary).values, scores >= 0.5)


def test_absent_pairs_are_0_and_bare_ones_1(tmp_path):
    texts = ["\ufeffa\trock\r\n\r\nb\tpop\r\n", "b\tpop\t-3\nc\trock\t7\nb\tjazz\t1", "c\tpop\n"]
    paths = [tmp_path / name for name in "tab"]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    truth, scores, shown = files.read_results(*paths)
    assert truth.tolist() == [[1, 0], [0, 1], [0, 0]]
    assert scores.tolist() == [[0, 0], [0, -3], [7, 0]]
    assert shown.tolist() == [[0, 0], [0, 0], [0, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "is empty"),
        ("a.wav rock\n", "put a tab"),
        ("a\trock\nb\trock\t2\n", "line 2"),
        ("a\trock\tpop\n", "line 1"),
        ("a\t\t1\n", "line 1"),
    ],
)
def test_bad_lists_name_the_cause(tmp_path, text, message):
    (tmp_path / "list").write_text(text)
    with pytest.raises(TunekinError, match=message):
        files.read_pairs(tmp_path / "list")


@pytest.mark.parametrize("quote", ['"', ""])
def test_magnatagatune_annotations(tmp_path, quote):
    rows = [
        ["clip_id", "no voice", "duet", "rock", "mp3_path"],
        [2, 1, 0, 1, "f/a-30-59.mp3"],
        [6, 1, 1, 1, "f/a-59-88.mp3"],
        [7, 0, 1, 0, ""],
    ]
    path = tmp_path / "annotations_final.csv"
    text = "".join("\t".join(f"{quote}{cell}{quote}" for cell in row) + "\n" for row in rows)
    path.write_text(text)
    table = files.load_magnatagatune(path)
    assert table.clips == ["f/a-30-59.mp3", "f/a-59-88.mp3"]
    assert table.values.tolist() == [[1, 0, 1], [1, 1, 1]]
    assert files.load_magnatagatune(path, top=2).tags == ["no voice", "rock"]
    path.write_text(text.replace(f"\t{quote}0", f"\t{quote}x"))
    with pytest.raises(TunekinError, match="row 2: duet"):
        files.load_magnatagatune(path)
    path.write_text(text.partition("\n")[0])
    with pytest.raises(TunekinError, match="no clip"):
        files.load_magnatagatune(path)
