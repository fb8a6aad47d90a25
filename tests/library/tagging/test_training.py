from types import SimpleNamespace

import numpy as np
import pytest

from tunekin.audio.composer import compose
from tunekin.audio.encode import encode
from tunekin.errors import TunekinError
from tunekin.library.owner import Label
from tunekin.library.tagging import candidates, training
from tunekin.library.tagging.labels import Labels
from tunekin.library.tagging.report import _trust, judge


def give(library, tags):
    """`tags` maps how a title begins to its label."""
    library.owner.add_labels(
        Label(track.audio, tag, "given", "table:test")
        for track in library.tracks()
        for start, tag in tags.items()
        if track.title.startswith(start)
    )


STYLES = {"Techno": "peak", "Ambient": "night", "Rock": "garage", "Classical": "salon"}


@pytest.fixture
def taught(library):
    give(library, STYLES)
    library.train_tags()
    return library


@pytest.mark.parametrize("model", ["best", "paper"])
def test_tags_are_learned_and_reach_files_outside_the_library(library, tmp_path, model):
    give(library, STYLES)
    steps = []
    report = library.train_tags(model, progress=lambda *step: steps.append(step))
    assert ("2008" in report.model, report.tracks, report.by_artist) == (model == "paper", 24, True)
    assert {result.tag for result in report.tags} == set(STYLES.values())
    assert min(result.auc for result in report.tags) > 0.85
    assert all(0 <= done <= total for _, done, total in steps)
    assert {found.track.title[:6] for found in library.find("peak", n=6)} == {"Techno"}
    tags = library.tags(encode(tmp_path / "new.flac", compose("rock", 50).samples))
    assert max(STYLES.values(), key=tags.get) == "garage"


@pytest.fixture
def guessing(monkeypatch):
    """The kernel tagger's held-out scores are no better than chance."""
    set_thresholds = candidates.KernelTagger._set_thresholds

    def spoil(tagger, *arguments):
        tagger.held_out_scores_[:] = 0.5
        set_thresholds(tagger, *arguments)

    monkeypatch.setattr(candidates.KernelTagger, "_set_thresholds", spoil)


def test_the_model_that_validates_best_is_kept(library, guessing, monkeypatch):
    monkeypatch.setattr(candidates, "NETWORK_FROM", 10)
    give(library, STYLES)
    assert library.train_tags().model.startswith("a network")
    assert {found.track.title[:4] for found in library.find("garage", n=6)} == {"Rock"}


def test_a_tag_that_validates_badly_is_found_but_not_shown(library, guessing):
    give(library, STYLES)
    assert {result.trust for result in library.train_tags().tags} == {"poor"}
    assert not any("peak" in library.shown_tags(track) for track in library.tracks())
    assert library.find("peak")[0].track.title.startswith("Techno")


@pytest.mark.parametrize("artist", ["", "The Only One"])
def test_without_artists_to_go_by_tracks_are_held_out(library, artist):
    give(library, STYLES)
    with library.db.transaction() as db:
        db.execute("UPDATE tracks SET artist = ?, album = 'One'", (artist,))
    report = library.train_tags()
    assert not report.by_artist
    assert min(result.auc for result in report.tags) > 0.85


def test_trust_needs_evidence():
    assert _trust(0.95, 40, 0.8) == "good"
    assert _trust(0.95, 40, 0.3) == _trust(0.8, 40, 0.8) == "fair"
    assert _trust(1.0, 1, 1.0) == _trust(0.7, 4, 0.8) == "unsure"
    assert _trust(0.55, 40, 0.8) == "poor"


def test_a_starter_tag_that_fits_the_examples_stays(library, monkeypatch):
    monkeypatch.setattr(training, "STARTER_FITS", 0.99)
    scores = library.blocks("tags")
    column = scores.std(axis=0).argmax()
    tag = library.vocabulary()[column]
    with library.db.transaction() as db:  # with one artist's examples, ours cannot be checked
        for track in library.tracks(library.ids()[np.argsort(-scores[:, column])[:5]]):
            db.execute("UPDATE tracks SET artist = 'One' WHERE id = ?", (track.id,))
            library.confirm(track, tag.name)
    report = library.train_tags(file_tags=False)
    assert "starter" in report.left_out[tag.name]
    assert library.vocabulary()[column] == tag


def test_a_slip_is_doubted_until_it_is_settled(library):
    with pytest.raises(TunekinError, match="train tags"):
        library.doubts()
    give(library, STYLES)
    slip = library.resolve("Techno Study 2")
    library.owner.remove_label(slip.audio, "peak", "table:test")
    give(library, {slip.title: "night"})
    library.train_tags()
    first = library.doubts()[0]
    assert (first.track, first.tag, first.instead) == (slip, "night", "peak")
    library.reject(slip, "night")
    assert slip not in [doubt.track for doubt in library.doubts()]


def test_suggestions_follow_examples_and_rejections(library):
    with pytest.raises(TunekinError, match="no example"):
        library.suggest("late")
    for title in ("Ambient Study 1", "Ambient Study 2"):
        library.confirm(title, "late")
    found = library.suggest("Late", 30)
    assert {one.track.title[:7] for one in found[:3]} == {"Ambient"}
    assert len(found) == 22
    library.reject(found[0].track, "late")
    after = {one.track: one.score for one in library.suggest("late", 30)}
    assert found[0].track not in after
    assert sum(after[one.track] - one.score for one in found[1:4]) < 0


def test_the_timeline_follows_the_music(taught, tmp_path):
    parts = [compose(style, 40, 10).samples[:160_000] for style in ("techno", "classical")]
    found = taught.timeline(encode(tmp_path / "mix.flac", np.concatenate(parts)))
    scores = dict(zip((tag.name for tag in found.tags), found.scores.T, strict=True))
    assert found.starts.tolist() == [0, 5, 10, 15]
    assert (scores["peak"] > scores["salon"]).tolist() == [True, True, False, False]


def test_a_sample_does_not_flatter_a_rare_tag():
    """Each absent track that was drawn stands for ten, and a tenth of them score as examples do."""
    rows = np.arange(300)
    Y = (rows < 50).astype(np.float32)[:, None]
    scores = np.where(rows < 20, 0.9, np.where(rows < 75, 0.6, 0.1)).astype(np.float32)[:, None]
    tagger = SimpleNamespace(held_out_scores_=scores, folds_=rows % 5)

    def judged(weights):
        [result] = judge(Labels(rows, ["rare"], Y, np.array([False]), weights, {}), tagger, rows)
        return round(result.precision, 2), result.recall

    assert judged(np.ones(300)) == (0.67, 1)
    assert judged(np.where(rows < 50, 1, 10)) == (1, 0.4)


def test_one_artists_genre_does_not_replace_a_starter_tag_that_fits(library):
    give(library, {"Techno": "techno", "Ambient": "night"})
    with library.db.transaction() as db:
        db.execute("UPDATE tracks SET artist = 'One' WHERE title LIKE 'Techno%'")
    assert "starter tag" in library.train_tags().left_out["techno"]


def test_a_starter_tag_that_is_taken_over_stays_in_its_group(library):
    give(library, {"Techno": "opera", "Ambient": "night"})
    library.train_tags()
    groups = {tag.name: tag.group for tag in library.vocabulary()}
    assert "opera" in library.model("tags").meta["tags"]
    assert (groups["opera"], groups["night"]) == ("genre", "yours")
