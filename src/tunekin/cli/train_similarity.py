"""`tunekin train similarity`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tunekin.cli.options import JsonOption, LibraryOption
from tunekin.cli.output import counted, print_json, print_table, progress_bar, say, say_some
from tunekin.errors import TooFewExamplesError

if TYPE_CHECKING:
    from tunekin.library.similarity.report import SimilarityReport


class Learner(StrEnum):
    BEST = "best"
    GRADIENT = "gradient"
    SVM = "svm"


class Features(StrEnum):
    RBM = "rbm"
    PCA = "pca"
    ORIGINAL = "original"


def train_similarity(
    triplets: Annotated[
        list[Path] | None,
        typer.Option(metavar="CSV", help="A table: anchor, closer, farther, and maybe weight."),
    ] = None,
    drop: Annotated[
        list[Path] | None, typer.Option(metavar="CSV", help="Forget the triplets of this table.")
    ] = None,
    model: Annotated[
        Learner, typer.Option(help="Our own learner, or one of the 2014 paper's two.")
    ] = Learner.BEST,
    features: Annotated[
        Features | None, typer.Option(help="For the paper's learners. Default: rbm.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Use the result even if it shows no gain.")
    ] = False,
    back: Annotated[
        bool, typer.Option("--back", help="Train nothing, and go back to the distance before.")
    ] = False,
    reset: Annotated[
        bool, typer.Option("--reset", help="Train nothing, and use the default distance.")
    ] = False,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Seeds the first weights.")
    ] = 0,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Learn what you mean by "alike", from your answers in `tunekin serve` and from tables.

    Tables are kept, so each training builds on all that you have given. The result is used only if
    it beats the default distance on answers that it has not seen.

    Example: tunekin train similarity --triplets triplets.csv
    """
    from tunekin.library.core import Library

    if back + reset + bool(triplets or drop or force or features or model != Learner.BEST) > 1:
        raise typer.BadParameter("--back and --reset train nothing; give each alone.")
    if features and model == Learner.BEST:
        raise typer.BadParameter("--features is for --model gradient and --model svm.")
    report, features = None, features or Features.RBM
    with Library(library) as opened, progress_bar() as progress:
        for path in triplets or ():
            if unmatched := opened.add_triplets(path):
                say_some(f"Left out of {path}", unmatched)
        for path in drop or ():
            opened.drop_triplets(path)
            say(f"Forgot the triplets of {path}.")
        if reset or drop:  # What was learned from a table must not outlive it.
            opened.adopt("similarity", None, progress)
        if back:
            opened.go_back("similarity", progress)
        elif not reset:
            try:
                report = opened.train_similarity(
                    model.value, features.value, force=force, seed=seed, progress=progress
                )
            except TooFewExamplesError:
                if not drop:
                    raise
                say("Too few answers are left to learn from.")
        in_use = opened.similarity_report()
    if as_json:
        print_json(report or in_use)
    elif report:
        _show(report)
    else:
        say(f"Now using {in_use.model if in_use else 'the default distance'}.")


def _show(report: "SimilarityReport") -> None:
    say(f"Learned from {counted(report.answers, 'answer')}: {report.model}.")
    if report.left_out:
        say(f"Left out {report.left_out:,} that name a missing track, or one recording twice.")
    gain = 100 * (report.learned_accuracy - report.default_accuracy)
    spread = f"{gain:+.1f} +/- {100 * report.gain_error:.1f}"
    print_table(
        ["distance", "cross-validated accuracy", "gain"],
        [
            ["default", f"{report.default_accuracy:.1%}", ""],
            ["learned", f"{report.learned_accuracy:.1%}", spread],
        ],
    )
    say(report.verdict)
    if report.attends:
        say(report.attends)
    if report.rules:
        say_some("The hidden units that weigh most are on for", report.rules)
