"""Kills, Ctrl-C and a full disk, each done to a real process."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from tunekin import Library
from tunekin.errors import TunekinError

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


def test_a_few_kills_at_random_moments(pytestconfig):
    command = [sys.executable, "-m", "benchmarks.soak", "5"]
    subprocess.run(command, check=True, cwd=pytestconfig.rootpath)


def test_ctrl_c_stops_a_scan_at_once_and_keeps_what_was_done(music, tmp_path):
    folder = tmp_path / "music"
    folder.mkdir()
    source = shutil.copy(music / "rock/Rock Study 1.flac", tmp_path)
    for number in range(3000):
        os.link(source, folder / f"{number}.flac")
    with Library() as library:
        command = [sys.executable, "-m", "tunekin", "scan", folder, "--jobs=1"]
        scan = subprocess.Popen(
            command,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
            # A shell's background job ignores Ctrl-C, and so would its children.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        while not (seen := len(library)) and scan.poll() is None:
            time.sleep(0.05)
        os.killpg(scan.pid, signal.SIGINT)
        _, message = scan.communicate(timeout=5)
        assert (scan.returncode, message.split()[0]) == (130, "Stopped.")
        assert 0 < seen <= len(library) < 3000


def test_a_full_disk_is_a_clear_error_and_the_scan_resumes(library, own, music):
    """The system's limit on a file's size stands in for the disk's."""
    import resource

    library.confirm(own / "rock.flac", "mine")
    shutil.copytree(music / "rock", own / "more")
    library.close()
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (81_000, before[1]))
    try:
        with pytest.raises(TunekinError, match="disk has room"):
            library.scan(jobs=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    with Library(library.folder) as reopened:
        assert len(reopened.similar(own / "rock.flac")) >= 3
        assert reopened.scan(jobs=1).tracks == 10
        assert reopened.tags(own / "rock.flac")["mine"] == 1
