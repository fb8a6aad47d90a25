"""Retakes the README's picture of the page: `python -m benchmarks.screenshot [MUSIC [TRACK]]`.

It needs Chromium on PATH, and by default the Debian music.
"""

import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from tunekin import Library
from tunekin.web.server import Server

PICTURE = Path("docs/images/page.png")


@contextmanager
def chromium() -> Iterator[Browser]:
    program = shutil.which("chromium") or sys.exit("Install Chromium: apt-get install chromium")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--mute-audio", "--disable-lcd-text"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@contextmanager
def serving(library: Library) -> Iterator[str]:
    server = Server(library)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server.url
    finally:
        server.stop()
        thread.join()


def main(music: str = "data/debian", words: str = "knalgan theme") -> None:
    folder = f"scratch/libraries/{Path(music).name}"
    with Library(folder) as library, serving(library) as url, chromium() as browser:
        library.scan(music)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(120_000)
        page.goto(f"{url}#/track/{library.resolve(words).id}")
        page.locator(".why").first.wait_for()
        page.locator(".lane").first.click()
        page.mouse.move(0, 0)
        page.locator(".timeline[style]").wait_for()  # It has a playhead once the track plays.
        page.screenshot(path=PICTURE)
    print(f"{PICTURE}: {PICTURE.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main(*sys.argv[1:])
