import signal
import socket
import subprocess
import sys

import httpx2
import pytest

from tunekin.audio.composer import compose
from tunekin.audio.encode import encode


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_it_serves_on_loopback_and_ctrl_c_ends_it_during_a_download(library, own):
    encode(own / "long.aiff", compose("rock", 9, 10).samples.repeat(30))
    library.scan(own, jobs=1)
    command = [
        sys.executable,
        "-m",
        "tunekin",
        "serve",
        own,
        "--port=0",
        "--library",
        library.folder,
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            with httpx2.Client(base_url=url, timeout=60, trust_env=False) as client:
                assert "scan" in client.get("api/activity").json()["jobs"]
                with client.stream("GET", f"api/tracks/{library.resolve('long').id}/audio"):
                    process.send_signal(signal.SIGINT)
                    _, messages = process.communicate(timeout=30)
        finally:
            process.kill()
    assert process.returncode == 0
    assert messages.splitlines() == ["Tunekin is ready at this address. Ctrl-C stops it."]


def test_a_port_in_use_is_one_sentence(run_cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run_cli("serve", "--port", taken.getsockname()[1])
    assert result.code == 1
    assert "choose another with --port" in result.err


def test_a_mistyped_folder_is_refused_before_serving(run_cli, tmp_path):
    result = run_cli("serve", tmp_path / "Musik", "--port", 0)
    assert (result.code, result.out) == (1, "")
    assert "There is no folder" in result.err
