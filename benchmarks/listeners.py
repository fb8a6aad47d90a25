"""What `train similarity` learns from listeners simulated from Emotify's ratings.

They answer about the train split's tracks, and the result is scored on the validation split's.
With --development, both come from the train split, cut by artist.
"""

import sys
from collections.abc import Callable
from itertools import product

import numpy as np
from sklearn.model_selection import GroupShuffleSplit

from benchmarks import datasets, report
from tunekin.learn.questions import rank_trios
from tunekin.learn.triplets import agrees, answers_to_triplets, net_triplets
from tunekin.library.similarity import distance
from tunekin.library.similarity.learning import Recipe, learn

SEEDS, ANSWERS, TESTS = 10, 200, 5000
EMOTIONS = {
    "all nine emotions": datasets.EMOTIONS,
    "power, tension": "power tension",
    "joy, sadness": "joyful_activation sadness",
}


def random_trios(rng: np.random.Generator, tracks: int, count: int) -> np.ndarray:
    return rng.random((count, tracks)).argpartition(3)[:, :3]


def judge(rng: np.random.Generator, taste: np.ndarray, trios: np.ndarray, flipped: float = 0):
    """Triplets from a listener who pairs the two tracks nearest in `taste`.

    In a flipped answer, one of the other two tracks is called the odd one.
    """
    opposite = taste[np.roll(trios, 1, axis=1)] - taste[np.roll(trios, 2, axis=1)]
    odd = (np.square(opposite).sum(axis=2) + 1e-9 * rng.random(trios.shape)).argmin(axis=1)
    odd += rng.integers(1, 3, len(odd)) * (rng.random(len(odd)) < flipped)
    return answers_to_triplets(np.take_along_axis(trios, (odd[:, None] + [1, 2, 0]) % 3, axis=1))


def chosen(rng: np.random.Generator, X: np.ndarray, taste: np.ndarray, flipped: float):
    """The triplets of `ANSWERS` answers, each to the question that those before it led to."""
    answers = np.empty((0, 3), int)
    while len(answers) < ANSWERS:
        seen = set(map(frozenset, answers))
        offers = rank_trios(X, answers, np.arange(len(X)), rng)
        trio = next(trio for trio in offers if frozenset(trio) not in seen)
        answers = np.vstack([answers, judge(rng, taste, trio[None], flipped)[0]])
    return answers_to_triplets(answers)


def at_random(rng: np.random.Generator, X: np.ndarray, taste: np.ndarray, flipped: float):
    return judge(rng, taste, random_trios(rng, len(X), ANSWERS), flipped)


class Simulation:
    def __init__(self, development: bool) -> None:
        self.rows, analyses = datasets.rows("emotify"), datasets.analyses("emotify")
        self.blocks = {
            name: np.array([one.blocks["tags" if name == "scores" else name] for one in analyses])
            for name in distance.OURS
        }
        splits = np.array([row["split"] for row in self.rows])
        self.train, self.test = np.flatnonzero(splits == "train"), np.flatnonzero(splits != "train")
        if development:
            artists = [self.rows[track]["artist"] for track in self.train]
            cut = GroupShuffleSplit(1, test_size=0.3, random_state=0).split(artists, groups=artists)
            self.train, self.test = (self.train[part] for part in next(cut))
        self.X, _ = distance.balanced(self.heard)

    def heard(self, name: str) -> np.ndarray:
        return self.blocks[name][self.train]

    def unheard(self, name: str) -> np.ndarray:
        return self.blocks[name][self.test]

    def ratings(self, columns: str) -> np.ndarray:
        return np.array([[float(row[name]) for name in columns.split()] for row in self.rows])

    def run(self, taste: np.ndarray, ask: Callable, flipped: float) -> np.ndarray:
        """(all the answers or their first half, seeds, 4), in percent: the default's accuracy, the
        learned one's, that of the one left in use, and whether that is the learned one."""
        results = np.empty((2, SEEDS, 4))
        for seed in range(SEEDS):
            rng = np.random.default_rng(seed)
            truth = judge(rng, taste[self.test], random_trios(rng, len(self.test), TESTS))
            before = agrees(self.unheard("default"), truth).mean()
            given = ask(rng, self.X, taste[self.train], flipped)
            for row, part in zip(results, (given, given[: len(given) // 2]), strict=True):
                learned = learn(self.heard, *net_triplets(part, np.ones(len(part))), Recipe(), [])
                after = agrees(distance.vectors(learned.arrays, self.unheard), truth).mean()
                adopted = learned.scores.gains
                row[seed] = before, after, after if adopted else before, adopted
        return 100 * results


def gains(runs: np.ndarray) -> list[str]:
    """`runs` is (listeners, seeds, 4)."""
    before, after, in_use, adopted = runs.mean(axis=0).T
    return [
        f"{(after - before).mean():+.1f} ± {(after - before).std(ddof=1):.1f}",
        f"{adopted.mean():.0f}%",
        f"{(in_use - before).mean():+.1f}",
    ]


def main(development: bool) -> None:
    simulation = Simulation(development)
    tastes = [simulation.ratings(columns) for columns in EMOTIONS.values()]
    outcome = ["Gain", "Adopted", "Gain in use"]
    rows = []
    for flipped, (kind, ask) in product((0, 0.2), {"chosen": chosen, "random": at_random}.items()):
        both = np.stack([simulation.run(taste, ask, flipped) for taste in tastes], axis=1)
        if not rows:
            defaults = both[0, ..., 0].mean(axis=1).round(1)
            rows.append(["None: the default distance", *defaults, *[""] * 3])
        for count, runs in zip((ANSWERS, ANSWERS // 2), both, strict=True):
            name = f"{count} {kind}" + ", a fifth flipped" * bool(flipped)
            rows.append([name, *runs[..., 1].mean(axis=1).round(1), *gains(runs)])
    report.table(["Answers", *(f"{name.capitalize()}, %" for name in EMOTIONS), *outcome], rows)

    genres = np.unique([row["genre"] for row in simulation.rows], return_inverse=True)[1]
    others = {
        "Goes by genre": (np.eye(genres.max() + 1)[genres], 0),
        "Agrees with the default, a fifth flipped": (simulation.blocks["default"], 0.2),
        "Guesses; scored as one who agrees with the default": (simulation.blocks["default"], 2 / 3),
    }
    rows = []
    for name, (taste, flipped) in others.items():
        runs, _ = simulation.run(taste, chosen, flipped)
        rows.append([name, *runs[:, :2].mean(axis=0).round(1), *gains(runs[None])])
    report.table(["Simulated listener", "Default, %", "Learned, %", *outcome], rows)


if __name__ == "__main__":
    main("--development" in sys.argv)
