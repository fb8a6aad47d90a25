"""`tunekin mirex`."""

from pathlib import Path
from typing import Annotated

import typer

from tunekin.cli.options import JsonOption
from tunekin.cli.output import progress_bar, say, show

_PATHS = {
    "-extract": "SCRATCH LIST",
    "-train": "SCRATCH TRAIN",
    "-classify": "SCRATCH TEST AFFINITY BINARY",
    "-TrainAndClassify": "SCRATCH TRAIN TEST AFFINITY BINARY",
    "-evaluate": "TRUTH AFFINITY BINARY",
}


def mirex(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="As the step names them.")],
    extract: Annotated[bool, typer.Option("-extract", help=_PATHS["-extract"])] = False,
    train: Annotated[bool, typer.Option("-train", help=_PATHS["-train"])] = False,
    classify: Annotated[bool, typer.Option("-classify", help=_PATHS["-classify"])] = False,
    both: Annotated[
        bool, typer.Option("-TrainAndClassify", help=_PATHS["-TrainAndClassify"])
    ] = False,
    evaluate: Annotated[bool, typer.Option("-evaluate", help=_PATHS["-evaluate"])] = False,
    threads: Annotated[
        int | None, typer.Option("-numThreads", min=1, metavar="N", help="Default: one a core.")
    ] = None,
    unlabelled: Annotated[
        Path | None, typer.Option("-unlabelled", metavar="LIST", help="More audio to pretrain on.")
    ] = None,
    auxiliary: Annotated[
        Path | None,
        typer.Option("-auxiliary", metavar="TRAIN", help="A second collection with its own tags."),
    ] = None,
    seed: Annotated[int, typer.Option("-seed", min=0, metavar="N", help="Seeds training.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Run the 2008 paper's system as the MIREX tagging contest calls it. It uses no library.

    Example: tunekin mirex -TrainAndClassify scratch train.txt test.txt affinity.txt binary.txt
    """
    flags = extract, train, classify, both, evaluate
    steps = [step for step, given in zip(_PATHS, flags, strict=True) if given]
    if len(steps) != 1:
        raise typer.BadParameter(f"give exactly one of {', '.join(_PATHS)}.")
    if len(paths) != len(_PATHS[steps[0]].split()):
        raise typer.BadParameter(f"{steps[0]} takes {_PATHS[steps[0]]}.")
    if (unlabelled or auxiliary) and not (train or both):
        raise typer.BadParameter("-unlabelled and -auxiliary go with -train or -TrainAndClassify.")
    given = [path.resolve() for path in (*paths, unlabelled, auxiliary) if path]
    if (classify or both) and any(given.count(path.resolve()) > 1 for path in paths[-2:]):
        raise typer.BadParameter("AFFINITY and BINARY are overwritten; give each its own name.")

    from tunekin.experiments.tagging import contest, files, measures

    if evaluate:
        found = measures.summary(*files.read_results(*paths))
        show([{"measure": name, "value": value} for name, value in found.items()], as_json)
        return
    with progress_bar() as progress:
        run = contest.Contest(paths[0], threads, progress)
        try:
            clips = files.read_list(paths[-3]) if classify or both else []
            if extract:
                run.extract(files.read_list(paths[1]))
            if train or both:
                run.train(
                    files.read_pairs(paths[1]),
                    files.read_list(unlabelled) if unlabelled else [],
                    files.read_pairs(auxiliary) if auxiliary else None,
                    seed,
                )
            if clips:
                files.write_results(*run.classify(clips), *paths[-2:])
        finally:
            for clip, reason in run.skipped.items():
                say(f"Skipped {clip}: {reason}")
