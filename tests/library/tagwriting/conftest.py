import pytest

from tunekin.audio.composer import compose
from tunekin.audio.encode import encode
from tunekin.features.catalog import VOCABULARY


@pytest.fixture
def predicted(monkeypatch):
    """The tags that every track shows, by field. A test may change them."""
    names = {
        group: [tag.name for tag in VOCABULARY if tag.group == group] for group in ("genre", "mood")
    }
    tags = {"genre": names["genre"][:2], "mood": names["mood"][:1], "tags": ["für Elise", "静"]}

    def shown(library, tracks, every):
        return ({tag: 1.0 for field in tags.values() for tag in field} for _ in tracks)

    monkeypatch.setattr("tunekin.library.scores.tags", shown)
    return tags


@pytest.fixture
def add(library, own, predicted):
    """Makes a file, lets `edit` change it, scans it and returns its path."""
    samples = compose("rock", 9, 1).samples

    def make(name, edit=lambda path: None, **settings):
        edit(path := encode(own / name, samples, **settings))
        library.scan(own, jobs=1)
        return path

    return make
