"""The tables of `tunekin reproduce`, in Markdown: Table 3, or with RUNS, what the grid picks."""

import sys
from pathlib import Path

from benchmarks import report
from benchmarks.datasets import DATA
from tunekin.cli.reproduce import table_2, table_3
from tunekin.experiments.similarity.data import load
from tunekin.experiments.similarity.report import reproduce

if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 0
    folder = Path("scratch/similarity/paper-2014/runs")
    found = reproduce(load(DATA / "magnatagatune"), folder, grid_runs=runs)
    papers = [row for row in found.table_3 if row.learner != "TripletMetric"]
    report.table(*(table_2(found.table_2) if runs else table_3(papers)))
