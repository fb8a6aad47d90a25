"""What is shared by the readers of a person's labels and triplets."""

from pathlib import Path

from tunekin.library.store import Store, StrPath


def audios_by_path(store: Store) -> dict[Path, list[str]]:
    """A file with a cue sheet holds several tracks."""
    ids = store.filled().ids
    audios: dict[Path, list[str]] = {}
    for path, audio in zip(store.column("path", ids), store.column("audio", ids), strict=True):
        audios.setdefault(path, []).append(audio)
    return audios


def as_text(path: StrPath) -> str:
    """A file's name may hold bytes that are not text."""
    return str(path).encode(errors="backslashreplace").decode()
