"""Drives the page in headless Chromium, against a server that the test starts on loopback."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("the page's tests need Chromium on PATH, as from `apt-get install chromium`")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--mute-audio"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def page(browser, serve):
    """A page that must raise no error, and ask nothing of another server."""
    context = browser.new_context(viewport={"width": 1100, "height": 700}, reduced_motion="reduce")
    context.set_default_timeout(30_000)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
    page.on("request", lambda asked: "http://127.0.0.1:" in asked.url or faults.append(asked.url))
    page.on("response", lambda answer: answer.status < 500 or faults.append(answer.url))
    yield page
    context.close()
    assert not faults


@pytest.fixture
def visit(page, serve, library):
    """Opens a view of `library`."""
    url = serve(library).url
    return lambda view: page.goto(f"{url}#/{view}")


@pytest.fixture
def heard(page):
    """Waits until an audio element has really played past a time, and returns the element."""

    def wait(seconds=0.0, within="#player"):
        audio = page.locator(f"{within} audio")
        past = """({ paused, seeking, played }, seconds) =>
            !paused && !seeking && played.length && played.end(played.length - 1) > seconds"""
        for _ in range(600):
            if audio.evaluate(past, seconds):
                return audio
            page.wait_for_timeout(100)
        raise AssertionError(f"nothing played past {seconds} s")

    return wait
