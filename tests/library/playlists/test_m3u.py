import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tunekin.errors import TunekinError
from tunekin.library.playlists import m3u8, save


def entries(text):
    return [line for line in text.splitlines() if not line.startswith("#")]


def test_the_format(library):
    track = library.resolve("rock study 1")
    assert m3u8(library, [track], name="Mix").splitlines() == [
        "#EXTM3U",
        "#PLAYLIST:Mix",
        "#EXTINF:12,Synthetic Rock Generator A - Rock Study 1",
        str(track.path),
    ]


@pytest.mark.parametrize(
    ("prefix", "entry"),
    [
        ("", "rock/Rock Study 1.flac"),
        ("/mnt/music/", "/mnt/music/rock/Rock Study 1.flac"),
        ("D:\\Music", "D:\\Music\\rock\\Rock Study 1.flac"),
        ("D:", "D:\\rock\\Rock Study 1.flac"),
        ("smb://nas/music", "smb://nas/music/rock/Rock%20Study%201.flac"),
    ],
)
def test_a_prefix_replaces_the_scanned_folder(library, prefix, entry):
    assert entries(m3u8(library, [library.resolve("rock study 1")], prefix=prefix)) == [entry]


def test_relative_paths_start_at_the_playlist(library, tmp_path):
    track = library.resolve("rock study 1")
    save(library, [track], tmp_path / "a.m3u8", relative=True)
    [entry] = entries((tmp_path / "a.m3u8").read_text())
    assert entry.startswith("../")
    assert (tmp_path / entry).samefile(track.path)


def test_a_span_is_marked_for_vlc(library):
    track = replace(library.track(1), span=(1.5, None))
    assert m3u8(library, [track]).splitlines()[2:-1] == ["#EXTVLCOPT:start-time=1.500"]


def test_a_playlist_never_replaces_music(library, own):
    with pytest.raises(TunekinError, match=r"end it with \.m3u8"):
        save(library, library.tracks(), own / "rock.flac")


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.text("#a \n\r\x0b\x1b\x85\u2028\udce9é", min_size=1))
def test_any_text_leaves_one_entry_for_a_track(library, text):
    track = library.track(1)
    track = replace(track, title=text, artist=text, path=track.path.with_name(f"{text}.mp3"))
    lines = m3u8(library, [track], name=text, relative_to=track.path.parent).encode().decode()
    assert [line[0] == "#" for line in lines.splitlines()] == [True, True, True, False]


@pytest.fixture
def mpd(own, tmp_path):
    """Sends a command to an MPD of this test's own, which serves `own` on a unix socket."""
    if sys.platform == "win32" or not shutil.which("mpd"):
        pytest.skip("MPD is not installed")
    (tmp_path / "lists").mkdir()
    with tempfile.TemporaryDirectory() as short:  # A socket's path has about 100 characters.
        values = {
            "music_directory": own,
            "playlist_directory": tmp_path / "lists",
            "db_file": tmp_path / "mpd.db",
            "bind_to_address": f"{short}/socket",
            "zeroconf_enabled": "no",
        }
        lines = [f'{name} "{value}"' for name, value in values.items()]
        lines.append('audio_output {\ntype "null"\nname "null"\n}')
        (tmp_path / "mpd.conf").write_text("\n".join(lines))
        command = ["mpd", "--no-daemon", "--stderr", tmp_path / "mpd.conf"]
        with subprocess.Popen(command) as server, socket.socket(socket.AF_UNIX) as connection:
            try:
                while connection.connect_ex(f"{short}/socket"):
                    assert server.poll() is None
                    time.sleep(0.05)
                replies = connection.makefile(encoding="utf-8")
                replies.readline()

                def ask(line):
                    connection.sendall(f"{line}\n".encode())
                    for reply in iter(replies.readline, "OK\n"):
                        assert reply[:3] not in ("ACK", ""), reply
                        yield tuple(reply.rstrip("\n").split(": ", 1))

                yield lambda line: list(ask(line))
            finally:
                server.kill()


def test_mpd_loads_and_plays_each_kind_of_path(library, own, tmp_path, mpd):
    names = ["#1 hit.flac", "Bjo\u0308rk, 100%20.flac", "日本語/a 'b'.flac", "techno.flac"]
    for old, new in zip(("rock", "ambient", "classical", "techno"), names, strict=True):
        os.renames(own / f"{old}.flac", own / new)
    library.scan(own, jobs=1)
    tracks = [library.resolve(own / name) for name in names]
    save(library, tracks, tmp_path / "lists/absolute.m3u")
    save(library, tracks, tmp_path / "lists/prefixed.m3u", prefix="")
    save(library, tracks, own / "absolute.m3u8")
    save(library, tracks, own / "relative.m3u8", relative=True)
    save(library, tracks, own / "日本語/up.m3u8", relative=True)
    mpd("update")
    while "updating_db" in dict(mpd("status")):
        time.sleep(0.05)
    for playlist in ("absolute", "prefixed", "absolute.m3u8", "relative.m3u8", "日本語/up.m3u8"):
        mpd("clear")
        mpd(f'load "{playlist}"')
        queue = [value for name, value in mpd("playlistinfo") if name == "file"]
        assert [Path(os.path.normpath(own / file)) for file in queue] == [t.path for t in tracks]
    mpd("play 0")
    assert dict(mpd("status"))["state"] == "play"
