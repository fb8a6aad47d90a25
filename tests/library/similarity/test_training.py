import subprocess
import sys

import numpy as np
import pytest

from tunekin.errors import TunekinError
from tunekin.features.catalog import BLOCKS
from tunekin.library.owner import Triplet
from tunekin.library.similarity.attention import attention


def agreement(library, judged):
    a, b, c = (np.array([library.vector(row[i]) for row in judged]) for i in range(3))
    return np.mean(np.linalg.norm(a - b, axis=1) < np.linalg.norm(a - c, axis=1))


def store(library, rows):
    library.owner.add_triplets(Triplet(*(track.audio for track in row)) for row in rows)


def test_learns_from_a_table_and_goes_back(cli, library, table, judged):
    default = library.vectors()
    report = cli("train", "similarity", "--triplets", table, "--json").json
    assert report["adopted"]
    assert report["learned_accuracy"] > report["default_accuracy"] + 0.2
    assert sum(report["aspects"].values()) == pytest.approx(1, abs=1e-4)
    assert agreement(library, judged) > 0.9
    assert library.similarity_report().attends == report["attends"]

    learned = library.vectors()
    assert "default" in cli("train", "similarity", "--back").err
    assert np.array_equal(library.vectors(), default)
    assert cli("train", "similarity", "--back", "--json").json == report
    assert np.array_equal(library.vectors(), learned)
    assert cli("train", "similarity", "--reset").code == 0
    assert library.similarity_report() is None


def test_a_learned_distance_is_applied_without_scikit_learn(library, judged):
    store(library, judged)
    library.train_similarity()
    code = (
        "import sys, tunekin; library = tunekin.Library(sys.argv[1]);"
        "library.adopt('similarity', library.model('similarity'));"
        "library.why(library.track(1), library.tracks([2]));"
        "sys.exit(bool({'sklearn', 'scipy', 'numba', 'av'} & set(sys.modules)))"
    )
    before = library.vectors()
    subprocess.run([sys.executable, "-c", code, library.folder], check=True)
    assert library.vectors() == pytest.approx(before, abs=1e-5)


@pytest.mark.parametrize(
    ("model", "features"), [("gradient", "rbm"), ("svm", "pca"), ("svm", "original")]
)
def test_the_papers_pipelines_are_one_option_away(cli, library, table, judged, model, features):
    before = agreement(library, judged)
    options = "--model", model, "--features", features, "--force"
    result = cli("train", "similarity", "--triplets", table, *options)
    assert "cross-validated" in result.out
    assert ("hidden units" in result.err) == (features == "rbm")
    assert "2014" in library.status().models["similarity"].summary
    assert agreement(library, judged) > before


def test_guesses_are_not_adopted(library, judged):
    rng = np.random.default_rng(0)
    store(library, [(a, b, c) if rng.random() < 0.5 else (a, c, b) for a, b, c in judged])
    report = library.train_similarity()
    assert (report.adopted, report.attends, library.model("similarity")) == (False, "", None)
    assert "no clear gain" in report.verdict


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (lambda judged: [], "there are 0;"),
        (lambda judged: judged[:3] * 20, "there are 3, since repeats count once"),
        (lambda judged: judged + [(a, c, b) for a, b, c in judged], "opposites cancel"),
        (lambda judged: [(a, a, c) for a, _, c in judged], "150 more name"),
    ],
)
def test_too_few_answers_get_a_message_with_the_cause(library, judged, rows, cause):
    store(library, rows(judged))
    with pytest.raises(TunekinError, match=cause):
        library.train_similarity()


def test_a_table_replaces_itself_but_keeps_rows_about_absent_tracks(cli, library, table, judged):
    library.add_triplets(table)
    gone = judged[0][0]
    library.forget(gone.path)
    about_it = sum(gone in row for row in judged)
    assert len(library.add_triplets(table)) == about_it
    assert library.owner.counts()["triplets"] == len(judged)
    assert library.train_similarity().left_out == about_it
    assert library.model("similarity")
    assert cli("train", "similarity", "--drop", table).code == 0
    assert library.model("similarity") is None
    assert "No triplets came from" in cli("train", "similarity", "--drop", table).err


def test_is_refitted_when_the_tagger_changes_unless_its_answers_are_gone(library, table, judged):
    library.add_triplets(table)
    library.train_similarity()
    first = library.model("similarity")
    library.train_tags()
    second = library.model("similarity")
    assert (first.tagger, second.tagger) == (0, library.model("tags").number)
    assert agreement(library, judged) > 0.9

    vectors = library.vectors()
    library.drop_triplets(table)
    library.go_back("tags")
    assert library.model("similarity").number == second.number
    assert np.array_equal(library.vectors(), vectors)


@pytest.mark.parametrize(
    "words", [["--back", "--reset"], ["--back", "--force"], ["--features", "pca"]]
)
def test_options_that_do_not_go_together(run_cli, words):
    assert run_cli("train", "similarity", *words).code == 2


def test_says_what_a_distance_attends_to_beyond_the_default():
    rng = np.random.default_rng(0)
    widths = {name: len(BLOCKS[name]) for name in ("descriptors", "texture")}
    widths |= {"default": 8, "scores": 3}
    blocks = {name: rng.standard_normal((500, width), np.float32) for name, width in widths.items()}
    tempo = blocks["descriptors"][:, BLOCKS["descriptors"].index("tempo")]
    vectors = np.column_stack([blocks["default"], 2 * tempo, blocks["scores"][:, 1]])
    found = attention(vectors, blocks.get, ["polka", "yodel", "drone"])
    assert found.aspects["rhythm"] == pytest.approx(0.8, abs=0.05)
    assert found.tags == ["yodel"]
    assert "above all tempo" in found.attends
