"""What a training of the distance found."""

from dataclasses import dataclass, field

from tunekin.library.store import Store

MIN_ANSWERS = 10


@dataclass(frozen=True)
class SimilarityReport:
    model: str
    answers: int
    """Different sets of three tracks, from answers and tables, that were learned from."""
    left_out: int
    """Answers and rows that name a missing track, or one recording twice."""
    default_accuracy: float
    learned_accuracy: float
    """Both are shares of triplets that the learner had not seen. Guessing gives 0.5."""
    gain_error: float
    """The standard error of their difference."""
    adopted: bool
    verdict: str
    aspects: dict[str, float] = field(default_factory=dict)
    """The share of the learned distance that follows each aspect, largest first."""
    tags: list[str] = field(default_factory=list)
    attends: str = ""
    """`aspects` and `tags` in plain words."""
    rules: list[str] = field(default_factory=list)
    """For a distance on an RBM: what its most heavily weighted hidden units stand for."""


def current(store: Store) -> SimilarityReport | None:
    """The report of the distance in use; None for the default distance."""
    model = store.model("similarity")
    return SimilarityReport(**model.meta["report"]) if model else None
