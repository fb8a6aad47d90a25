"""Every request here goes to an application in this process."""

import socket

import pytest
from fastapi.testclient import TestClient

from tunekin.web.app import MOST_BODY_BYTES, create_app
from tunekin.web.guard import Access


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8440", "127.0.0.1:1", "[::1]:8440"])
def test_loopback_names_are_answered(client, host):
    assert client.get("/api/activity", headers={"Host": host}).status_code == 200


def test_foreign_hosts_are_refused_everywhere(client):
    hosts = ["other.test", "localhost.other.test", "other.test@localhost", "localhost/x", "[", ""]
    for host in hosts:
        for path in ("/", "/api/status", "/api/tracks/1/audio", "/openapi.json"):
            assert client.get(path, headers={"Host": host}).status_code == 403, (host, path)


def test_foreign_origins_change_nothing(client, library):
    label = {"track": 1, "tag": "mine", "verdict": "confirmed"}
    for origin in ("http://other.test", "null", "http://localhost:3000", ""):
        assert client.put("/api/labels", json=label, headers={"Origin": origin}).status_code == 403
    assert not library.owner.labels()
    client.put("/api/labels", json=label, headers={"Origin": "http://localhost"})
    assert len(library.owner.labels()) == 1


@pytest.mark.parametrize("site", ["cross-site", "same-site"])
def test_another_site_may_link_to_the_page_but_not_embed_its_audio(client, site):
    headers = {"Sec-Fetch-Site": site}
    assert client.get("/api/tracks/1/audio", headers=headers).status_code == 403
    page = client.get("/", headers=headers)
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]


def test_only_plain_loopback_goes_without_a_token():
    assert Access.at("127.0.0.1").token is None
    assert Access.at("::1", ["localhost"]).token is None
    tokens = [
        Access.at(*where).token
        for where in (
            ["0.0.0.0"],
            ["0.0.0.0"],
            ["::"],
            ["192.0.2.1"],
            ["127.0.0.1", ["music.test"]],
        )
    ]
    assert len(set(tokens)) == 5
    assert min(map(len, tokens)) >= 32


def test_the_token_is_needed_for_everything(connect, library):
    access = Access.at("0.0.0.0")
    client = connect(library, access)
    for path in ("/", "/js/main.js", "/api/status", "/api/tracks/1/audio", "/?token=", "/?token=é"):
        assert client.get(path).status_code == 401
    for offered, status in ((access.token[:-1], 401), (access.token, 200)):
        headers = {"Authorization": f"Bearer {offered}"}
        assert client.get("/api/status", headers=headers).status_code == status


def test_the_link_trades_its_token_for_a_cookie(connect, library):
    access = Access.at("0.0.0.0")
    client = connect(library, access)
    welcome = client.get("/", params={"token": access.token}, follow_redirects=False)
    assert welcome.headers["location"] == "/"
    assert "HttpOnly" in welcome.headers["set-cookie"]
    assert client.get("/api/status").status_code == 200
    assert client.get("/api/status", headers={"Origin": "http://other.test"}).status_code == 403


def test_a_network_server_answers_to_its_own_names_only(library):
    access = Access.at("0.0.0.0", ["Music.test"])
    headers = {"Authorization": f"Bearer {access.token}"}
    client = TestClient(create_app(library, access), "http://192.0.2.1", headers=headers)
    expected = {"192.0.2.1": 200, "music.test": 200, socket.gethostname(): 200, "other.test": 403}
    for host, status in expected.items():
        assert client.get("/api/activity", headers={"Host": host}).status_code == status


def test_large_requests_are_refused(client):
    body, headers = b" " * MOST_BODY_BYTES + b"{}", {"Content-Type": "application/json"}
    for content in (body, iter([body])):  # with and without a Content-Length
        assert client.post("/api/questions", content=content, headers=headers).status_code == 413
    assert client.post("/api/tracks/lookup", json={"tracks": [1] * 1001}).status_code == 422
    for query in ({"q": "a" * 501}, {"n": 1001}, {"tag": ["a"] * 21}):
        assert client.get("/api/tracks", params=query).status_code == 422


def test_only_the_pages_own_files_are_served(client, rock):
    for path in ("/%2e%2e/app.py", "/js/%2e%2e/%2e%2e/guard.py", str(rock.path), "/docs"):
        assert client.get(path).status_code == 404
