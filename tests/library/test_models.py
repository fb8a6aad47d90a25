"""Changing models, with stand-ins for the learners so that each result is known."""

import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from tunekin import Library
from tunekin.errors import TunekinError
from tunekin.library.batch import DISTANCE, TAGGER
from tunekin.library.records import Model


def tagger(score):
    return Model({"score": np.float32(score)}, {"tags": ["mine"], "thresholds": [0.5]})


def distance(scale, block="default"):
    return Model({"scale": np.float32(scale)}, {"block": block})


@pytest.fixture(autouse=True)
def _stand_ins(monkeypatch):
    def score(model, batch):
        return np.full((len(batch.rows()), 1), model.arrays["score"])

    def place(model, batch):
        return model.arrays["scale"] * batch.blocks(model.meta["block"])

    distances = SimpleNamespace(apply=place, refit=lambda *_: distance(3, "scores"))
    monkeypatch.setitem(sys.modules, TAGGER, SimpleNamespace(apply=score))
    monkeypatch.setitem(sys.modules, DISTANCE, distances)


def test_adopting_and_going_back(library):
    default = library.vectors()
    library.adopt("similarity", distance(2))
    with Library(library.folder) as other:
        assert np.array_equal(other.vectors(), 2 * default)
    library.go_back("similarity")
    assert np.array_equal(library.vectors(), default)
    assert len(list(library.folder.glob("vectors-*"))) == 1


def test_new_returning_and_outside_tracks_get_the_current_models(library, own, music):
    shutil.copy(music / "rock/Rock Study 2.flac", own / "new.flac")
    library.adopt("tags", tagger(0.75))
    library.adopt("similarity", distance(2))
    outside = library.vector(own / "new.flac"), library.tags(own / "new.flac")
    library.scan()
    assert np.array_equal(library.vectors(), 2 * library.blocks("default"))
    assert library.tag_scores("Mine").tolist() == [0.75] * 5
    assert np.array_equal(library.vector(own / "new.flac"), outside[0])
    assert library.tags(own / "new.flac") == outside[1]


def test_a_distance_on_tag_columns_is_refitted_with_the_tagger(library):
    library.adopt("similarity", distance(2, "scores"))
    library.adopt("tags", tagger(0.25))
    assert np.array_equal(library.vectors(), 3 * library.blocks("scores"))
    assert library.model("similarity").tagger == library.model("tags").number


def test_tracks_scanned_while_a_model_is_applied_get_it_too(library, own, music):
    def meanwhile(task, done, total):
        if len(library) == 4:
            with Library(library.folder) as other:
                other.scan(shutil.copy(music / "rock/Rock Study 2.flac", own))

    library.adopt("similarity", distance(2), meanwhile)
    assert len(library) == 5
    assert np.array_equal(library.vectors(), 2 * library.blocks("default"))


def test_a_model_that_gives_nan_is_not_kept(library):
    before = set(library.folder.glob("*.matrix"))
    with pytest.raises(TunekinError, match="not numbers"):
        library.adopt("tags", tagger(np.nan))
    assert library.model("tags") is None
    assert set(library.folder.glob("*.matrix")) == before
