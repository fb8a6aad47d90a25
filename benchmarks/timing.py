"""Timing calls and whole processes."""

import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median

from tunekin import Library


def milliseconds(work: Callable, *arguments: object, runs: int = 1, clock=time.perf_counter):
    """The median time of a call."""
    times = []
    for _ in range(runs):
        began = clock()
        work(*arguments)
        times.append(clock() - began)
    return 1000 * median(times)


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def command(library: Library, *words: object) -> None:
    python("-m", "tunekin", *words, "--library", library.folder)
