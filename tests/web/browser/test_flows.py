import re
import shutil
import threading

import numpy as np
from playwright.sync_api import expect

from tunekin.audio.composer import compose
from tunekin.audio.encode import encode
from tunekin.library.similarity.learning import Recipe
from tunekin.library.similarity.training import train

MARKUP = '<img src=x onerror="alert(1)"> &amp; <b>#1</b>'


def titles(page, label):
    return page.get_by_role("list", name=label, exact=True).locator("strong")


def pick(page, label, words):
    page.get_by_role("combobox", name=label).fill(words)
    page.keyboard.press("Enter")


def test_search_play_seek_and_read_a_track_by_keyboard(page, visit, heard, library, rock):
    library.confirm(rock, "for running")
    visit("browse")
    expect(titles(page, "Tracks")).to_have_count(24)
    page.keyboard.press("/")
    page.keyboard.insert_text("rock")
    expect(titles(page, "Tracks")).to_have_count(6)
    page.keyboard.insert_text(" for run")
    page.get_by_role("button", name="for running").press("Enter")
    expect(titles(page, "Tracks")).to_have_text([rock.title])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    heard()
    page.get_by_role("slider", name="Position").press("ArrowRight")
    audio = heard(5)
    assert audio.evaluate("a => a.played.length") == 2
    page.keyboard.press(" ")
    expect(audio).to_have_js_property("paused", True)

    page.locator(".track .play").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    near = [match.track for match in library.similar(rock, 12, merge_copies=True)]
    expect(titles(page, "Sounds like this")).to_have_text([track.title for track in near])
    expect(page.locator(".why").first).to_have_text(library.why(rock, near)[0].text)
    expect(page.locator(".timeline, .card p.muted")).to_contain_text(re.compile("0:12|No tag"))
    page.get_by_role("button", name="Reject for running").press("Enter")
    expect(page.get_by_role("button", name="Reject for running", pressed=True)).to_be_focused()
    assert library.tags(rock)["for running"] == 0


def test_formats_that_browsers_lack_play_and_seek(page, visit, heard, library, own):
    samples = compose("rock", 9, 20).samples
    encode(own / "lossy.wma", samples, file_rate=44100)
    encode(own / "lossless.m4a", samples, codec="alac")  # a known container, an unknown codec
    library.scan(own, jobs=1)
    (own / "rock.flac").unlink()
    visit("browse")
    for name in ("lossy", "lossless"):
        page.get_by_role("button", name=f"Play {name}").click()
        heard()
        page.get_by_role("slider", name="Position").fill("15")
        assert heard(15).evaluate("a => a.played.start(a.played.length - 1)") > 14
    page.get_by_role("button", name="Play Rock Study 1").click()
    expect(page.locator(".toast")).to_contain_text("check that its drive is plugged in")


def test_the_map_plays_zooms_and_makes_a_playlist_of_a_region(page, visit, heard, library, rock):
    library.confirm(rock, "mine")
    visit(f"map?track={rock.id}")
    expect(page.locator(".stage .waiting")).to_be_hidden()
    surface = page.get_by_role("application")
    surface.click()  # The middle is the track that the address names.
    heard()
    expect(page.locator(".now-playing strong")).to_have_text(rock.title)

    surface.press("0")
    surface.press("s")
    expect(page.locator(".selection")).to_contain_text("24 tracks")
    box = surface.bounding_box()
    left, top, bottom = box["x"] + 5, box["y"] + 5, box["y"] + box["height"] - 5
    middle = box["x"] + box["width"] / 2
    page.get_by_role("button", name="Select", exact=True).click()
    page.mouse.move(left, top)
    page.mouse.down()
    for corner in ((middle, top), (middle, bottom), (left, bottom)):
        page.mouse.move(*corner)
    page.mouse.up()
    points = page.evaluate("fetch('api/map').then((response) => response.json())")
    west = library.tracks(np.array(points["ids"])[np.array(points["x"]) < 0])
    page.get_by_role("button", name="Make a playlist").click()
    expect(titles(page, "Playlist")).to_have_count(len(west))
    assert set(titles(page, "Playlist").all_inner_texts()) == {track.title for track in west}

    page.go_back()
    tag = library.vocabulary()[0].name
    page.get_by_role("combobox", name="Colour by").select_option(f"tag:{tag}")
    expect(page.locator(".ramp")).to_contain_text(tag)
    surface.hover()
    surface.evaluate("(node) => node.addEventListener('wheel', () => node.dataset.turned = 1)")
    page.mouse.wheel(0, -300)  # This returns before the page has the event.
    expect(surface).to_have_attribute("data-turned", "1")
    surface.press("s")
    expect(page.locator(".selection")).not_to_contain_text("24 tracks")


def test_odd_one_out_by_keyboard(page, visit, heard, library):
    def press(key, answers):
        expect(page.locator(".contenders")).to_have_attribute("aria-busy", "false")
        page.keyboard.press(key)
        expect(page.get_by_role("status").filter(has_text="answer")).to_have_text(
            re.compile(f"^{answers} answer")
        )

    for _ in range(8):
        library.answer(*library.question())
    excerpts = []
    page.on("requestfinished", lambda asked: "/excerpt" in asked.url and excerpts.append(asked))
    visit("ear")
    while len(excerpts) < 6:  # The next round is fetched before this one is answered.
        page.wait_for_event("requestfinished", lambda asked: "/excerpt" in asked.url)
    press("2", 8)
    heard(within="main")
    expect(page.get_by_role("button", name="Listen to 2", pressed=True)).to_be_visible()
    press("e", 9)
    expect(titles(page, "The last round")).to_have_count(3)
    trio = titles(page, "The last round").all_inner_texts()
    assert library.ids_of([library.owner.answers()[-1].odd])[0] == library.resolve(trio[2]).id
    expect(page.get_by_role("button", name="Listen to 1", pressed=True)).to_be_visible()
    press("u", 8)
    assert len(library.owner.answers()) == 8
    press("s", 8)
    expect(titles(page, "The last round")).to_have_text(trio)
    press("q", 9)
    press("w", 10)
    expect(page.locator(".scores li").first).to_have_text(re.compile(r"Default\d+%"))
    expect(page.locator(".scores li").nth(1)).to_have_text(re.compile(r"Learned\d+%"))

    report = train(library, Recipe(), force=True)  # Answers at random teach nothing to adopt.
    page.reload()
    expect(page.locator(".card").last).to_contain_text(report.attends)
    expect(page.locator(".card").last.locator("li")).to_have_count(len(report.aspects))


def test_teach_a_tag(page, visit, library, music):
    def expect_tally(text):
        expect(page.locator(".heading [role=status]")).to_have_text(text)

    visit("teach")
    page.get_by_role("textbox", name="Name of the tag").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    pick(page, "Add an example", "techno study 1")
    expect_tally("1 example, 0 rejected")
    first = titles(page, "Suggestions").first.inner_text()
    page.get_by_role("button", name="No", exact=True).click()
    expect_tally("1 example, 1 rejected")
    assert first not in titles(page, "Suggestions").all_inner_texts()
    page.keyboard.press("u")
    expect_tally("1 example, 0 rejected")
    for count in range(2, 7):
        page.keyboard.press("y")
        expect_tally(f"{count} examples, 0 rejected")
    assert sum("Techno" in title for title in titles(page, "Examples").all_inner_texts()) >= 5
    page.get_by_role("button", name="Learn the tag").click()
    page.get_by_role("link", name="See its tracks").click()
    expect(titles(page, "Tracks").first).to_contain_text("Techno")
    assert MARKUP in [tag.name for tag in library.vocabulary()]


def test_make_reorder_play_and_download_a_playlist(page, visit, heard, library):
    visit("playlist")
    page.get_by_role("button", name="Make playlist").click()
    expect(page.locator(".toast")).to_contain_text("needs a start")
    for label, words in (("Add a seed", "Rock Study 1"), ("Choose the last", "Ambient Study 2")):
        pick(page, label, words)
        expect(page.get_by_role("button", name=f"Remove {words}")).to_be_visible()
    page.get_by_role("spinbutton", name="Length").fill("5")
    page.keyboard.press("Enter")
    rows = titles(page, "Playlist")
    a, b, c, d, e = (
        t.title for t in library.playlist("rock study 1", to="ambient study 2", count=5)
    )
    expect(rows).to_have_text([a, b, c, d, e])
    page.get_by_role("button", name=f"Move {a} down").press("Enter")
    page.keyboard.press("Enter")
    expect(rows).to_have_text([b, c, a, d, e])
    page.locator(".track").last.drag_to(page.locator(".track").first)
    page.get_by_role("button", name=f"Remove {d}").click()
    page.get_by_role("button", name="Clear").click()
    page.get_by_role("button", name="Undo").click()
    page.reload()
    expect(rows).to_have_text([e, b, c, a])

    with page.expect_download() as download:
        page.get_by_role("button", name="Download M3U8").click()
    lines = download.value.path().read_text().splitlines()
    assert lines[3::2] == [str(library.resolve(title).path) for title in (e, b, c, a)]
    page.get_by_role("button", name="Play all").click()
    heard().evaluate("a => a.currentTime = a.duration - 0.1")
    expect(page.locator(".now-playing strong")).to_have_text(b)


def test_from_an_empty_library_through_a_scan_to_a_stopped_server(
    page, serve, empty, music, tmp_path, inline_workers, monkeypatch
):
    folder = shutil.copytree(music / "rock", tmp_path / "new")
    (folder / "broken.mp3").write_bytes(b"not music")
    page.goto(serve(empty).url)
    expect(page.locator(".notice")).to_contain_text("tunekin serve ~/Music")

    scan, go_on = empty.scan, threading.Event()

    def held_back(*folders, progress):
        def tell(task, done, total):
            progress(task, done, total)
            if len(empty):
                go_on.wait(60)

        return scan(*folders, progress=tell, jobs=1)

    monkeypatch.setattr("tunekin.library.scanning.COMMIT_SECONDS", 0)
    monkeypatch.setattr(empty, "scan", held_back)
    server = serve(empty, folder)
    page.goto(server.url)
    expect(page.locator("#pulse")).to_contain_text(re.compile(r"Listening\d of 7"))
    expect(titles(page, "Tracks")).to_have_count(1)
    go_on.set()
    expect(titles(page, "Tracks")).to_have_count(6)
    page.get_by_role("link", name="Status").click()
    expect(page.locator(".skipped li")).to_contain_text(re.compile("broken.mp3.*audio format"))
    (folder / "broken.mp3").unlink()
    page.get_by_role("button", name="Scan again").click()
    expect(page.get_by_text("No file was skipped.")).to_be_visible()

    server.stop()
    expect(page.locator("#pulse")).to_have_text("Not connected")
    page.get_by_role("link", name="Map").click()
    expect(page.locator(".notice")).to_contain_text("still running")


def test_each_view_fits_a_dark_phone_and_shows_markup_as_text(page, serve, library, own):
    tags = {"title": MARKUP + "w" * 200, "artist": MARKUP, "album": MARKUP}
    encode(own / "markup.flac", compose("rock", 9, 6).samples, tags=tags)
    library.scan(own, jobs=1)
    track = library.resolve(own / "markup.flac")
    library.confirm(track, MARKUP)
    server = serve(library, names=["music.test"])  # so it asks for a token
    page.set_viewport_size({"width": 360, "height": 640})
    page.emulate_media(color_scheme="dark")
    assert page.goto(server.url.partition("?")[0]).status == 401
    page.goto(server.url)
    assert "token" not in page.url
    page.get_by_role("button", name=f"Play {MARKUP}").click()
    expect(page.locator(".now-playing small")).to_have_text(MARKUP)
    page.get_by_role("button", name="Pause", exact=True).click()
    page.get_by_role("button", name=f"Add {MARKUP}").click()
    views = {
        f"track/{track.id}": ".why",
        "browse": ".track",
        "map": ".legend > *",
        "ear": ".contenders[aria-busy=false]",
        "teach": ".tiles",
        "teach?tag=" + "w" * 200: ".judging .notice",
        "playlist": ".track",
        "status": ".counts",
    }
    for view, ready in views.items():
        page.evaluate("view => location.hash = '#/' + view", view)
        expect(page.locator(f".{re.match('[a-z]+', view)[0]}-view {ready}").first).to_be_visible()
        for part in ("html", "main"):
            assert page.locator(part).evaluate("part => part.scrollWidth") <= 360, view
        assert page.locator("b, img:not(.brand img)").count() == 0
    ground = page.locator("html").evaluate("part => getComputedStyle(part).backgroundColor")
    assert max(map(int, re.findall(r"\d+", ground))) < 60
