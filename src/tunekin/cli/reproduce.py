"""`tunekin reproduce`."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tunekin.cli.options import ClusterOption, JobsOption, JsonOption
from tunekin.cli.output import print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from tunekin.experiments.similarity.report import Report, Result


def reproduce(
    data: Annotated[
        Path,
        typer.Argument(
            help="The authors' .mat file, or a folder with it or with MagnaTagATune's files."
        ),
    ],
    output: Annotated[
        Path,
        typer.Option("-o", "--output", metavar="DIR", help="For the figures and finished runs."),
    ] = Path("paper-2014"),
    runs: Annotated[
        int, typer.Option(min=1, metavar="N", help="Runs of each of Table 2's settings.")
    ] = 20,
    grid: Annotated[
        bool,
        typer.Option("--grid", help="Also search Table 1's 300 settings. Takes 40 core-minutes."),
    ] = False,
    grid_runs: Annotated[
        int, typer.Option(min=1, metavar="N", help="With --grid: runs of each setting.")
    ] = 20,
    jobs: JobsOption = None,
    cluster: ClusterOption = None,
    as_json: JsonOption = False,
) -> None:
    """Reproduce the tables and figures of Tran et al. (2014).

    If it is interrupted, the same command goes on where it stopped.

    Example: tunekin reproduce RelSim/data
    """
    from tunekin.experiments.similarity import report
    from tunekin.experiments.similarity.data import load

    with progress_bar() as progress:
        dataset = load(data, jobs=jobs, progress=progress)
        say(dataset.description)
        result = report.reproduce(
            dataset,
            output / "runs",
            runs=runs,
            grid_runs=grid_runs if grid else 0,
            jobs=jobs,
            cluster=cluster,
            progress=progress,
        )
    if as_json:
        print_json(result)
    else:
        _show(result)
    if find_spec("matplotlib"):
        from tunekin.experiments.similarity.figures import draw

        say("Drew " + ", ".join(map(str, draw(dataset.features, result.curves, output))) + ".")
    else:
        say("For the figures, run `pip install matplotlib` and then this command again.")


def _show(report: "Report") -> None:
    print("Table 3: accuracy in percent, test / training")
    print_table(*table_3(report.table_3))
    if report.table_2:
        print("\nTable 2: the settings with the best training accuracy")
        print_table(*table_2(report.table_2))


_FIGURES = ("here", "95% interval", "over runs", "nested", "validated")


def table_3(results: "Sequence[Result]") -> tuple[list[str], list[list[str]]]:
    """A header and rows."""
    rows = [[one.learner, one.features, _pair(one.paper, "/"), *_figures(one)] for one in results]
    return ["learner", "features", "paper", *_FIGURES], rows


def table_2(results: "Sequence[Result]") -> tuple[list[str], list[list[str]]]:
    rows = [[one.learner, *map(str, one.setting or ()), *_figures(one)] for one in results]
    return ["learner", "hidNum", "lrate1", "lrate2", "momentum", "cost", *_FIGURES], rows


def _figures(row: "Result") -> list[str]:
    spread = "" if row.deviation is None else f"{row.mean:.2f} ± {row.deviation:.2f} ({row.runs})"
    chosen = ["" if value is None else f"{value:.2f}" for value in (row.nested, row.validated)]
    return [_pair((row.test, row.train), "/"), _pair(row.interval, "to"), spread, *chosen]


def _pair(values: tuple[float, float] | None, between: str) -> str:
    return f"{values[0]:.2f} {between} {values[1]:.2f}" if values else ""
