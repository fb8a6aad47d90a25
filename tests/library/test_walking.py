import os

import pytest

from tunekin.library.walking import Walker


@pytest.fixture
def root(tmp_path):
    return tmp_path.resolve() / "music"


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def walk(*roots):
    barred = {}
    walker = Walker(roots, (), barred.__setitem__)
    return [file for root in roots for file in walker.walk(root)], barred


def names(root):
    return sorted(os.path.relpath(file.path, root) for file in walk(root)[0])


def test_music_is_told_from_companions_and_bins(root):
    music = ["...And Justice/01.Flac", ".5 The Gray Chapter.ogg", "LOUD.MP3", "live.mp3/a.mp3"]
    make(root, *music, "._LOUD.MP3", "cover.jpg", "mp3", ".Trash-1000/b.mp3", "@eaDir/c.mp3")
    assert names(root) == sorted(map(os.path.normpath, music))


def test_links_neither_loop_nor_double_a_file(root):
    make(root, "a/1.mp3", "../outside/2.mp3", "../outside/3.mp3", "../beside.mp3")
    links = {
        "a/up": "..",
        "above": "..",
        "self": "self",
        "alias": "a",
        "alias.mp3": "a/1.mp3",
        "two.mp3": "../outside/2.mp3",
        "z": "../outside",
        "../outside/back": "../music",
    }
    for link, target in links.items():
        (root / link).symlink_to(target)
    assert names(root) == ["a/1.mp3", "two.mp3", "z/3.mp3"]


def test_a_dead_link_is_reported_and_a_pipe_is_not_opened(root):
    root.mkdir()
    (root / "dead.mp3").symlink_to("nowhere")
    if hasattr(os, "mkfifo"):
        os.mkfifo(root / "pipe.mp3")
    files, barred = walk(root)
    assert (files, list(barred)) == ([], [str(root / "dead.mp3")])


def test_overlapping_roots_give_each_file_once_with_one_stamp(root):
    make(root, "a/1.mp3", "a/1.cue", "2.mp3")
    both = sorted(walk(root)[0])
    assert sorted(walk(root / "a/1.mp3", root / "a", root, root / "2.mp3")[0]) == both
    assert walk(root / "gone/deeper") == ([], {})


def test_a_changed_cue_sheet_changes_its_files_stamp(root):
    make(root, "album.flac", "album.cue")
    [before], _ = walk(root)
    (root / "album.cue").write_text("TITLE x")
    assert walk(root)[0][0].stamp != before.stamp
