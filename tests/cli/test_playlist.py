import pytest
from mutagen.flac import FLAC


def test_the_file_holds_what_is_listed(cli, tmp_path):
    output = tmp_path / "mix.m3u8"
    rows = cli("playlist", "rock study 1", "--bpm", "100-", "-n", 4, "-o", output, "--json").json
    assert [row["path"] for row in rows] == output.read_text().splitlines()[3::2]
    assert len(rows) == 4


def test_a_short_result_is_explained(cli):
    result = cli("playlist", "rock study 1", "--year", "1999")
    assert result.code == 0
    assert "No more tracks" in result.err


@pytest.mark.parametrize(
    "words", [[], ["x", "--bpm", "130-120"], ["x", "--year", "new"], ["x", "--relative"]]
)
def test_wrong_usage(run_cli, words):
    assert run_cli("playlist", *words).code == 2


def test_a_title_stays_text_in_the_terminal_and_the_file(cli, library, own):
    file = FLAC(own / "rock.flac")
    file["title"] = "\x1b]0;x\x07[bold]\n/etc/other.mp3"
    file.save()
    library.scan(jobs=1)
    result = cli("playlist", own / "rock.flac", "-o", own / "mix.m3u")
    assert ("\x1b" in result.out, len(result.out.splitlines())) == (False, 5)
    assert len((own / "mix.m3u").read_text().splitlines()) == 2 + 2 * 4
