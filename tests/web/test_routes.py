import io
import os
import re
import sys
import time
import wave
from pathlib import Path

import numpy as np
import pytest

from tunekin.audio.composer import compose
from tunekin.audio.encode import encode


def ids(response):
    assert response.status_code == 200, response.text
    return [row["id"] for row in response.json()]


def finish(client, kind):
    assert client.post(f"/api/jobs/{kind}").status_code == 202
    while (job := client.get("/api/activity").json()["jobs"][kind])["running"]:
        time.sleep(0.1)
    return job


def seconds_of(data):
    with wave.open(io.BytesIO(data)) as file:
        return len(file.readframes(-1)) / 4 / file.getframerate()


def test_search_goes_by_words_in_pages(client, library):
    expected = [track.id for track in library.search("rock")]
    assert len(expected) == 6
    assert ids(client.get("/api/tracks?q=RÖCK")) == expected
    assert ids(client.get("/api/tracks?q=rock&n=2&skip=3")) == expected[3:5]
    assert ids(client.get("/api/tracks", params={"q": "%' OR 1=1 -- zebra"})) == []


def test_search_goes_by_words_and_tags_together(client, library, rock):
    techno = library.resolve("techno study 1")
    for track in (rock, techno):
        library.confirm(track, "for running")
    assert set(ids(client.get("/api/tracks?tag=For-Running"))) == {rock.id, techno.id}
    assert ids(client.get("/api/tracks?tag=for running&q=rock")) == [rock.id]
    rest = ids(client.get("/api/tracks?without=for running&q=rock"))
    assert len(rest) == 5
    assert rock.id not in rest


def test_a_tag_lists_the_tracks_that_show_it_best_first(client, library, rock):
    tag = next(iter(library.tags(rock)))
    showing = [
        found.track for found in library.find(tag, n=24) if tag in library.shown_tags(found.track)
    ]
    assert ids(client.get("/api/tracks", params={"tag": tag})) == [track.id for track in showing]


def test_a_track_and_its_neighbours_agree_with_the_command_line(client, cli, rock):
    track = client.get(f"/api/tracks/{rock.id}").json()
    assert (track["title"], track["bpm"]) == ("Rock Study 1", rock.bpm)
    near = client.get(f"/api/tracks/{rock.id}/similar?n=5").json()
    printed = cli("similar", rock.path, "-n", 5, "--json").json
    assert [row["path"] for row in near] == [row["path"] for row in printed]
    assert all(row["why"] for row in near)


def test_the_timeline_has_a_score_for_each_tag_and_segment(client, rock):
    found = client.get(f"/api/tracks/{rock.id}/timeline").json()
    assert found["starts"][:2] == [0, 5]
    assert [len(row) for row in found["scores"]] == [len(found["starts"])] * len(found["tags"])


def test_a_file_that_browsers_play_is_sent_as_it_is(client, rock):
    part = client.get(f"/api/tracks/{rock.id}/audio", headers={"Range": "bytes=100-199"})
    assert (part.status_code, part.headers["content-type"]) == (206, "audio/flac")
    assert part.content == rock.path.read_bytes()[100:200]


def test_decoded_audio_seeks(client, rock):
    url = f"/api/tracks/{rock.id}/audio?decode=true"
    whole = client.get(url).content
    assert seconds_of(whole) == pytest.approx(rock.duration, abs=0.001)
    part = client.get(url, headers={"Range": "bytes=-1000"})
    assert part.status_code == 206
    assert (
        part.headers["content-range"] == f"bytes {len(whole) - 1000}-{len(whole) - 1}/{len(whole)}"
    )
    assert len(part.content) == 1000
    assert client.get(url, headers={"Range": f"bytes={len(whole)}-"}).status_code == 416
    assert seconds_of(client.get(f"/api/tracks/{rock.id}/excerpt").content) == pytest.approx(
        10, abs=0.01
    )


def test_a_cue_sheets_track_is_only_its_span(client, library, own):
    silence = np.zeros(16000, np.float32)
    encode(
        own / "album.flac",
        np.r_[compose("rock", 9, 6).samples, silence, compose("techno", 9, 5).samples],
    )
    (own / "album.cue").write_text(
        'FILE "album.flac" WAVE\nTRACK 01 AUDIO\nTITLE "First"\nINDEX 01 00:00:00\n'
        'TRACK 02 AUDIO\nTITLE "Second"\nINDEX 01 00:06:00\n'
    )
    library.scan(own, jobs=1)
    for kind in ("audio", "excerpt"):
        sound = client.get(f"/api/tracks/{library.resolve('second').id}/{kind}").content
        assert seconds_of(sound) == pytest.approx(6, abs=0.01)
        assert not any(sound[44:100_000])


def test_audio_is_only_for_tracks_in_the_library(client, library, own):
    gone, broken, forgotten = (
        library.resolve(own / f"{name}.flac") for name in ("rock", "techno", "ambient")
    )
    gone.path.unlink()
    broken.path.write_bytes(b"no longer music")
    library.forget(forgotten.path)
    for kind in ("audio?decode=true", "excerpt"):
        answers = [
            client.get(f"/api/tracks/{id}/{kind}")
            for id in (gone.id, broken.id, forgotten.id, 10**6)
        ]
        assert [answer.status_code for answer in answers] == [404, 400, 404, 404]
        assert "plugged in" in answers[0].json()["detail"]
        assert "Cannot play" in answers[1].json()["detail"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_names_that_are_not_utf8_are_shown_and_played(client, library, own):
    encode(own / "plain.wav", compose("rock", 9, 3).samples).rename(
        own / os.fsdecode(b"caf\xe9.wav")
    )
    (own / os.fsdecode(b"\xff.mp3")).write_bytes(b"not music")
    library.scan(own, jobs=1)
    [track] = client.get("/api/tracks?q=caf").json()
    assert track["title"] == "caf?"
    assert client.get(f"/api/tracks/{track['id']}/audio").status_code == 200
    [skipped] = client.get("/api/status").json()["skipped"]
    assert skipped["path"].endswith("?.mp3")


def test_the_map_is_shaded_by_a_group_or_by_a_tag(client, library, rock):
    library.confirm(rock, "mine")
    by_tag = client.get("/api/map?tag=mine").json()
    assert by_tag["ids"] == library.ids().tolist()
    assert by_tag["shades"] == [100 * (id == rock.id) for id in by_tag["ids"]]
    by_group = client.get("/api/map", params={"group": library.vocabulary()[0].group}).json()
    assert (by_group["x"], by_group["y"]) == (by_tag["x"], by_tag["y"])
    assert set(by_group["shades"]) - {-1} == set(range(len(by_group["legend"])))


def test_answers_are_saved_undone_and_learned_from(client, library):
    assert "answers" in finish(client, "similarity")["error"]
    for count in range(1, 13):
        *alike, odd = sorted(
            client.post("/api/questions", json={}).json(), key=lambda t: t["title"]
        )
        saved = client.post(
            "/api/answers", json={"alike": [t["id"] for t in alike], "odd": odd["id"]}
        ).json()
        assert saved["answers"] == count
        assert library.owner.answers()[-1].odd == library.track(odd["id"]).audio
    for _ in range(2):  # A repeated request takes back no other answer.
        client.delete(f"/api/answers/{saved['id']}")
    ear = client.get("/api/ear").json()
    assert (ear["answers"], ear["accuracy"], ear["attention"]) == (11, None, None)
    assert finish(client, "similarity")["error"] is None
    assert client.get("/api/ear").json()["accuracy"]["answers"] == 11


def test_a_skipped_question_is_not_asked_again(client):
    first = ids(client.post("/api/questions", json={}))
    assert set(ids(client.post("/api/questions", json={"skipped": [first]}))) != set(first)


def test_labels_are_set_counted_and_taken_back(client, rock):
    def label(track, verdict, tag="Late Night"):
        assert (
            client.put(
                "/api/labels", json={"track": track, "tag": tag, "verdict": verdict}
            ).status_code
            == 204
        )
        return client.get("/api/lesson", params={"tag": "late-night"}).json()

    offered = label(rock.id, "confirmed")["suggestions"][0]["id"]
    lesson = label(offered, "rejected", "late night")
    assert [track["id"] for track in lesson["examples"]] == [rock.id]
    assert not {offered, rock.id} & {track["id"] for track in lesson["suggestions"]}
    assert client.get("/api/lessons").json() == [
        {"tag": "Late Night", "confirmed": 1, "rejected": 1}
    ]
    assert label(rock.id, None)["suggestions"] == []


def test_playlists_agree_with_the_command_line(client, cli, library, rock):
    end = library.resolve("ambient study 1")
    made = client.post("/api/playlists", json={"seeds": [rock.id], "to": end.id, "count": 6}).json()
    printed = cli("playlist", rock.path, "--to", end.path, "-n", 6, "--json").json
    assert [row["path"] for row in made] == [row["path"] for row in printed]
    region = {"seeds": [3], "among": [3, 9, 14, 20]}
    assert sorted(ids(client.post("/api/playlists", json=region))) == region["among"]
    text = client.post(
        "/api/playlists/m3u8", json={"tracks": [end.id, 999, rock.id], "name": "a\nb"}
    ).text
    assert [line for line in text.splitlines() if line[0] != "#"] == [str(end.path), str(rock.path)]


@pytest.mark.parametrize(
    ("method", "path", "body", "words"),
    [
        ("GET", "tracks?tag=nonesuch", None, "no tag"),
        ("GET", "map?tag=nonesuch", None, "no tag"),
        ("GET", f"tracks/{2**70}", None, "less than"),
        ("POST", "playlists", "{}", "needs a start"),
        ("POST", "playlists", '{"seeds": [1], "minutes": NaN}', "minutes"),
        ("POST", "playlists", '{"seeds": [1], "count": 0}', "1 to 1000"),
        ("POST", "playlists", '{"seed": [1]}', "seed"),
        ("POST", "playlists", "{", "JSON"),
        ("POST", "answers", '{"alike": [1, 2], "odd": 1}', "three different"),
        ("PUT", "labels", '{"track": 1, "tag": " - ", "verdict": "confirmed"}', "needs a name"),
        ("PUT", "labels", '{"track": 1, "tag": "\\ud800", "verdict": "confirmed"}', "tag"),
        ("POST", "jobs/scan-this", None, "kind"),
    ],
)
def test_bad_input_gets_one_sentence(client, method, path, body, words):
    headers = {"Content-Type": "application/json"}
    response = client.request(method, f"/api/{path}", content=body, headers=headers)
    assert response.status_code in (400, 422)
    assert words in response.json()["detail"]


def test_an_empty_library_answers_with_nothing_or_with_advice(connect, empty):
    client = connect(empty)
    for path in (
        "tracks",
        "tracks?tag=x",
        "tags",
        "map",
        "ear",
        "lessons",
        "lesson?tag=x",
        "status",
    ):
        assert client.get(f"/api/{path}").status_code == 200, path
    assert ids(client.post("/api/tracks/lookup", json={"tracks": [1]})) == []
    assert "scan" in client.post("/api/questions", json={}).json()["detail"]
    assert "scan DIR" in finish(client, "scan")["error"]


def test_every_operation_is_described_and_in_the_manual(client):
    paths = client.get("/openapi.json").json()["paths"]
    operations = {
        f"{method.upper()} {path}": one for path in paths for method, one in paths[path].items()
    }
    assert all(operation["description"] for operation in operations.values())
    manual = (Path(__file__).parents[2] / "docs/web.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `([A-Z]+ /api/[^`?]+)", manual, re.MULTILINE)) == set(operations)
