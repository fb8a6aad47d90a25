"""Rebuilds src/tunekin/features/weights/. Every stage resumes where it was stopped."""

import argparse
import subprocess
import venv

import torch

from training import distil, shards, ship
from training.corpus import TEACHERS_PYTHON, WORK, clips
from training.network import Starter
from tunekin.library.workers import parallel_map

SHARDS = 80
STEPS = 14000


def unpack_teachers() -> None:
    """Reading musicnn's checkpoints takes TensorFlow, which gets an environment of its own."""
    if (WORK / "MTT.npz").exists():
        return
    venv.create(TEACHERS_PYTHON.parents[1], with_pip=True)
    for arguments in (
        ["-m", "pip", "install", "tensorflow-cpu==2.15.*"],
        ["-m", "pip", "install", "--no-deps", "musicnn==0.1.0"],
        ["training/unpack_teachers.py", WORK],
    ):
        subprocess.run([TEACHERS_PYTHON, *arguments], check=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("--shards", type=int, default=SHARDS, help="of 2,000 patches each")
    parser.add_argument("--steps", type=int, default=STEPS, help="of 64 patches each")
    parser.add_argument("--further", action="store_true", help="start from the shipped network")
    options = parser.parse_args()
    unpack_teachers()
    for clip in clips():
        clip.samples()
    for number, _ in parallel_map(shards.build, range(shards.DEVELOPMENT, options.shards)):
        print(f"shard {number} is labelled", flush=True)
    torch.manual_seed(0)
    network = ship.shipped_network() if options.further else Starter()
    checkpoint = WORK / f"network-{options.shards}-{options.steps}{'-further' * options.further}.pt"
    distil.train(network, checkpoint, options.shards, options.steps)
    ship.ship(network)


if __name__ == "__main__":
    main()
