"""Unpacks the music of Debian's game packages into data/. Needs apt-get and dpkg."""

import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import mutagen

from benchmarks.datasets import DATA

LIBRARY = (
    "asc-music colobot-common-sounds drascula-music hyperrogue-music lincity-ng-data nexuiz-music "
    "planetblupi-music-ogg singularity-music ufoai-music warzone2100-music wesnoth-1.16-music "
    "xmoto-data"
)
TRAINING = (
    "fretsonfire-songs-muldjord fretsonfire-songs-sectoid hedgewars-data supertux-data "
    "supertuxkart-data"
)
_NOT_TRAINED_ON = {"sfx", "sounds", "Sounds", "guitar.ogg"}  # effects, and single stems


def unpack(package: str, target: Path, shortest: float, left_out: set[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["apt-get", "download", package], cwd=folder, check=True)
        subprocess.run(["dpkg", "-x", *folder.glob("*.deb"), folder], check=True)
        for archive in [path for path in folder.rglob("*.pk3") if not path.is_symlink()]:
            with zipfile.ZipFile(archive) as contents:
                contents.extractall(folder / "z")
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir(parents=True)
        for path in sorted(folder.rglob("*")):
            music = path.suffix.lower() in (".ogg", ".opus", ".mp3", ".flac")
            wanted = music and not path.is_symlink() and not left_out & set(path.parts)
            if wanted and mutagen.File(path).info.length >= shortest:
                taken = (target / path.name).exists()
                shutil.move(
                    path, target / (f"{path.parent.name}-{path.name}" if taken else path.name)
                )


if __name__ == "__main__":
    for package in LIBRARY.split():
        unpack(package, DATA / "debian" / package, 30, set())
    for package in TRAINING.split():
        unpack(package, DATA / "extra" / package, 45, _NOT_TRAINED_ON)
