import csv
import json
import shutil

import mutagen
import numpy as np
import pytest

from tunekin import analyze
from tunekin.features.catalog import BLOCKS


def test_scan_succeeds_with_skips_and_fails_if_it_could_read_nothing(cli, own, music):
    (own / "empty.mp3").touch()
    result = cli("scan")
    assert result.code == 1
    assert "empty.mp3: the file is empty" in result.err
    shutil.copy(music / "rock/Rock Study 2.flac", own)
    report = cli("scan", "--json").json
    assert (report["analysed"], report["tracks"], len(report["skipped"])) == (1, 5, 1)
    assert cli("status", "--json").json["skipped"] == report["skipped"]
    assert "the file is empty" in cli("status").out


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["scan"], 1),
        (["scan", "no such folder"], 1),
        (["similar", "anything"], 1),
        (["tags"], 1),
        (["find", "rock"], 1),
        (["forget", "anything"], 1),
        (["features", "gone.mp3", "-o", "a.csv"], 1),
        (["status", "--library", __file__], 1),
        (["similar"], 2),
        (["similar", "a", "-n", "0"], 2),
        (["find"], 2),
        (["nonsense"], 2),
    ],
)
def test_errors_are_a_sentence_on_stderr(run_cli, arguments, code):
    result = run_cli(*arguments)
    assert (result.code, result.out) == (code, "")
    assert code == 2 or result.err.count("\n") == 1


def test_shared_options_may_come_first(run_cli, library):
    assert run_cli("--library", library.folder, "--json", "status").json["tracks"] == 24


def test_copies_share_a_row(cli, own):
    shutil.copy(own / "rock.flac", own / "second.flac")
    cli("scan")
    rows = cli("similar", "techno", "study", "--json").json
    assert [row["distance"] for row in rows] == sorted(row["distance"] for row in rows)
    assert sorted(row["copies"] for row in rows) == [[], [], [str(own / "second.flac")]]


def test_tags_shows_those_over_their_thresholds(cli, library, music):
    thresholds = {tag["name"]: tag["threshold"] for tag in cli("tags", "--list", "--json").json}
    every = cli("tags", "--all", "--json").json
    assert [row["tags"] for row in cli("tags", "--json").json] == [
        {tag: score for tag, score in row["tags"].items() if score >= thresholds[tag]}
        for row in every
    ]
    assert (len(every), every[0]["tags"].keys()) == (24, thresholds.keys())
    assert len(cli("tags", music / "rock", "--json").json) == 6


def test_find_and_forget(cli, library, music):
    tag = library.vocabulary()[0].name
    assert cli("forget", music / "rock", "--json").json == {"forgotten": 6}
    assert len(cli("find", "--not", tag, "-n", "99", "--json").json) == 18


def test_a_title_stays_text_in_the_terminal(cli, own):
    title = "[bold]x\x1b]0;y\x07\nz"
    file = mutagen.File(own / "rock.flac")
    file["title"] = title
    file.save()
    (own / "\x1b[2J.mp3").touch()
    for arguments in (["scan"], ["status"], ["tags"], ["tags", "synthetic"], ["similar", "techno"]):
        result = cli(*arguments)
        assert (result.out + result.err).replace("\n", "").isprintable()
    assert len(result.out.splitlines()) == 4
    assert "[bold]x" in result.out
    assert title in [row["title"] for row in cli("similar", "techno", "--json").json]


def test_features_are_the_same_in_every_format(run_cli, own, tmp_path):
    (own / "empty.mp3").touch()
    expected = analyze(own / "ambient.flac")
    for kind in ("npz", "csv", "json"):
        output = tmp_path / f"a.{kind}"
        report = run_cli("features", own, "--block", "aggregate", "-o", output, "--json").json
        assert (report["files"], len(report["skipped"])) == (4, 1)
    with np.load(tmp_path / "a.npz") as saved:
        assert saved["path"][0] == str(own / "ambient.flac")
        assert tuple(saved["aggregate_columns"]) == BLOCKS["aggregate"]
        segments = saved["segment_aggregate"][saved["segment_row"] == 0]
        assert np.array_equal(segments, expected.segments["aggregate"])
        rows = [saved["aggregate"][0]]
    _, first, *_ = csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    rows += [
        first[1:],
        list(json.loads((tmp_path / "a.json").read_text())[0]["aggregate"].values()),
    ]
    for row in rows:
        assert np.array_equal(np.array(row, np.float32), expected.blocks["aggregate"])


def test_a_moved_file_is_named_where_it_is_before_the_next_scan(cli, own):
    moved = (own / "rock.flac").rename(own / "moved.flac")
    paths = [row["path"] for row in cli("playlist", moved, "--json").json]
    assert (paths[0], len(paths)) == (str(moved), 4)


def test_an_unscanned_folder_is_not_taken_for_words(cli, own, monkeypatch):
    monkeypatch.chdir(own)
    (own / "rock").mkdir()
    result = cli("write-tags", "rock", "--apply", "--replace")
    assert (result.code, "scan it first" in result.err) == (1, True)


@pytest.mark.parametrize(
    "words", ["serve ~My-Music", "import ~My-Music", "find x --library ~My-Music"]
)
def test_a_tilde_without_its_slash_gets_a_sentence(run_cli, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run_cli(*words.split())
    assert (result.code, result.err[:6]) == (1, "Error:")


def test_export_to_a_file_says_what_it_needs(run_cli, tmp_path):
    (tmp_path / "labels.csv").touch()
    assert "name a folder" in run_cli("export", tmp_path / "labels.csv").err
