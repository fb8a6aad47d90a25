import os
from pathlib import Path

from tunekin import Library


def test_the_demo_runs_the_main_job_apart_from_the_users_library(run_cli, tmp_path, inline_workers):
    result = run_cli("demo", "--keep", tmp_path / "demo")
    assert result.code == 0, result.err
    assert "synthetic" in result.out.splitlines()[0]
    assert not Path(os.environ["TUNEKIN_LIBRARY"]).exists()
    assert (tmp_path / "demo/path.m3u8").read_text().count("#EXTINF") == 6
    with Library(tmp_path / "demo/library") as library:
        assert library.model("tags")
        assert library.owner.triplets()


def test_the_demo_keeps_out_of_a_folder_in_use(run_cli, tmp_path):
    (tmp_path / "notes.txt").touch()
    assert "not empty" in run_cli("demo", "--keep", tmp_path).err
