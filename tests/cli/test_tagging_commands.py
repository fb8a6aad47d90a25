import pytest

from tunekin.experiments.tagging import contest


def test_train_tags_from_a_playlist_then_back(cli, music, tmp_path):
    playlist = tmp_path / "Sunday morning.m3u8"
    playlist.write_text("\n".join([*map(str, (music / "ambient").iterdir()), "gone.mp3"]))
    result = cli("train", "tags", "--playlist", playlist, "--no-file-tags", "--json")
    [row] = result.json
    assert (row["tag"], row["examples"], row["precision"]) == ("Sunday morning", 6, None)
    assert "line 7: 'gone.mp3' is not in the library" in result.err
    found = cli("find", "sunday morning", "-n", 6, "--json").json
    assert {row["title"][:7] for row in found} == {"Ambient"}
    assert len(cli("train", "tags", "--json").json) == 1  # --no-file-tags is remembered
    assert cli("doubts").code == 0

    rows = cli("tags", "Ambient Study 1", "--timeline", "--json").json
    assert [row["time"] for row in rows[:2]] == [0, 5]
    assert any("Sunday morning" in row["tags"] for row in rows)
    assert "0:00" in cli("tags", "Ambient Study 1", "--timeline").out
    assert cli("train", "tags", "--reset", "--json").json == []
    assert cli("train", "tags", "--back", "--json").json == ["Sunday morning"]
    assert cli("train", "tags", "--drop", playlist, "--json").json == []
    assert "There is no tag" in cli("find", "sunday morning").err


def test_reset_leaves_the_starter_tags_however_often_it_was_trained(cli, library):
    starter = library.vocabulary()
    for _ in range(2):
        assert cli("train", "tags").code == 0
    assert library.vocabulary() != starter
    assert cli("train", "tags", "--reset").code == 0
    assert library.vocabulary() == starter


def test_too_few_examples_are_named(cli):
    cli("confirm", "warm-up", "Rock Study 1", "Rock Study 2")
    result = cli("train", "tags", "--no-file-tags")
    assert (result.code, "warm-up: 2 examples, needs 5" in result.err) == (1, True)
    assert "Left out (2 examples, needs 5): warm-up" in cli("train", "tags").err


def test_corrections_outrank_the_model_until_undone(cli, library):
    track = "Rock Study 1"
    *_, (tag, score) = library.tags(track).items()
    for words, expected in (["confirm"], 1), (["reject"], 0), (["reject", "--undo"], score):
        assert cli(*words, tag, track).code == 0
        assert library.tags(track)[tag] == expected
    assert cli("confirm", " ", track).code == 1


def test_the_contest_from_lists_to_measures(run_cli, music, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tunekin.learn.autoencoder.epochs_for", lambda *_, most: 3)
    monkeypatch.setattr("tunekin.learn.tagger.epochs_for", lambda *_, most: 60)
    heard = []
    pretrain = contest.pretrain
    monkeypatch.setattr(contest, "pretrain", lambda f, *a: heard.extend(f) or pretrain(f, *a))

    def lines(name, *patterns):
        paths = sorted(path for pattern in patterns for path in music.glob(pattern))
        (tmp_path / name).write_text("".join(f"{path}\t{path.parent.name}\n" for path in paths))

    lines("train", "techno/*[1-4].flac", "ambient/*[1-4].flac")
    lines("test", "techno/*[56].flac", "ambient/*[56].flac")
    lines("other", "rock/*1.flac", "classical/*1.flac")
    (tmp_path / "more").write_text(f"{music}/rock/Rock Study 2.flac\nmissing.wav\n")

    assert "run -train first" in run_cli("mirex", "-classify", "s", "test", "a", "b").err
    options = "-numThreads", 1, "-unlabelled", "more", "-auxiliary", "other"
    result = run_cli("mirex", "-TrainAndClassify", *options, "s", "train", "test", "a", "b")
    assert (result.code, "Skipped missing.wav" in result.err, len(heard)) == (0, True, 11)
    assert len((tmp_path / "a").read_text().splitlines()) == 4 * 2
    rows = run_cli("mirex", "-evaluate", "test", "a", "b", "--json").json
    measures = {row["measure"]: row["value"] for row in rows}
    assert (measures["ROC-AUC by tag"], measures["F-score"] > 0.7) == (1, True)

    monkeypatch.delattr(contest, "analyze")  # the scratch folder has the features
    assert run_cli("mirex", "-extract", "s", "test").code == 0
    assert run_cli("mirex", "-classify", "s", "test", "a2", "b2").code == 0
    assert (tmp_path / "a2").read_text() == (tmp_path / "a").read_text()


@pytest.mark.parametrize(
    "words",
    [
        "s list",
        "-train s",
        "-train -extract s list",
        "-extract -auxiliary other s list",
        "-classify s test test binary",
    ],
)
def test_wrong_contest_calls(run_cli, words):
    assert run_cli("mirex", *words.split()).code == 2
