"""Writes a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tunekin.errors import TunekinError

_DRAFT = ".tunekin-{}.tmp"


def expanded(path: str | os.PathLike[str]) -> Path:
    """With "~" as the home folder. As in a shell, "~Music" is a plain name if it is no user's."""
    return Path(os.path.expanduser(path))  # noqa: PTH111  Path's own raises on that.


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a new name beside `path`. What is written there takes `path`'s place at the end,
    unless there was an error. A symbolic link stays one: its target is replaced."""
    target = Path(os.path.realpath(expanded(path)))
    draft = target.with_name(_DRAFT.format(os.urandom(8).hex()))
    try:
        yield draft
        sync(draft)
        draft.replace(target)
    except OSError as error:
        raise TunekinError(
            f"Cannot write {path} ({error.strerror or error}); "
            "check that its folder exists, is writable and has room."
        ) from error
    finally:
        if os.path.lexists(draft):
            draft.unlink(missing_ok=True)


def sync(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def remove_drafts(folder: Path) -> None:
    """Removes what a killed process left in a folder."""
    for draft in folder.glob(_DRAFT.format("[0-9a-f]" * 16)):
        draft.unlink(missing_ok=True)
