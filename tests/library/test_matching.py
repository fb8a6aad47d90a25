from pathlib import Path

import pytest

from tunekin.library.matching import PathMatcher

NAMES = ["Björk/Post/01 Intro.mp3", "Can/Live/01 Intro.mp3", "Can/Live/02.mp3", "single.mp3"]


@pytest.fixture
def matcher(tmp_path):
    return PathMatcher({tmp_path / "music" / name: name for name in NAMES}, tmp_path / "lists")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("../music/Can/Live/01 Intro.mp3", NAMES[1]),
        ("./Can/Live/01 Intro.mp3", NAMES[1]),
        ("02.MP3", NAMES[2]),
        ("D:\\My Music\\Bjo\u0308rk\\Post\\01 Intro.mp3", NAMES[0]),
        ("file:///Volumes/x/Bj%C3%B6rk/Post/01%20Intro.mp3", NAMES[0]),
        ("\\\\nas\\share\\single.mp3", NAMES[3]),
    ],
)
def test_paths_from_elsewhere_match(matcher, text, name):
    assert matcher.find(text) == name


@pytest.mark.parametrize("text", ["Faust/Live/02.mp3", "/mnt/Other/02.mp3", "", "..", "a\0b"])
def test_another_albums_file_does_not_match(matcher, text):
    assert matcher.find(text) is None
    assert "not in the library" in matcher.explain(text)


def test_an_ambiguous_name_is_not_guessed(matcher):
    assert matcher.find("01 Intro.mp3") is None
    assert "several tracks" in matcher.explain("01 Intro.mp3")


def test_an_empty_library_matches_nothing():
    assert PathMatcher({}, Path()).find("a.mp3") is None


def test_a_file_beside_the_table_is_not_taken_for_its_namesake(matcher, tmp_path):
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/02.mp3").touch()
    assert matcher.find("02.mp3") is None


def test_a_link_beside_the_table_leads_to_its_track(matcher, tmp_path):
    (tmp_path / "lists").mkdir()
    (tmp_path / "music").mkdir()
    (tmp_path / "music/single.mp3").touch()
    (tmp_path / "lists/best.mp3").symlink_to(tmp_path / "music/single.mp3")
    assert matcher.find("best.mp3") == "single.mp3"


def test_a_discs_folder_does_not_stand_for_the_artist(tmp_path):
    names = ["Abba/Hits/CD 1/01.mp3", "Can/Live/01.mp3"]
    matcher = PathMatcher({tmp_path / name: name for name in names}, tmp_path)
    assert matcher.find("/old/Queen/Hits/CD 1/01.mp3") is None
    assert matcher.find("/old/Abba/Hits/CD 1/01.mp3") == names[0]
