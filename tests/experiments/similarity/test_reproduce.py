from dataclasses import replace

import numpy as np
import pytest

from tunekin.experiments.similarity import grid, protocol
from tunekin.experiments.similarity.data import load
from tunekin.experiments.similarity.grid import Trial
from tunekin.learn import RBM, GradientMetric, SVMMetric


def test_the_grid_is_the_papers():
    learners = [trial.learner for trial in set(grid.grid_trials(20))]
    assert (learners.count("GRAD"), learners.count("SVM")) == (6000, 300)


@pytest.mark.parametrize("learner", [GradientMetric(), SVMMetric(tol=1e-7)])
def test_sharing_the_deltas_between_folds_equals_fitting_each_anew(mat, learner):
    data = load(mat)
    shared = protocol.as_published(learner, data.features, data)
    unweighted = replace(data, weights=np.ones(len(data.weights)))
    anew = protocol.cross_validate(learner, data.features, unweighted)
    assert np.array_equal(shared.right, anew.right)
    assert shared.train == pytest.approx(anew.train)


def test_trials_that_share_their_first_epochs_equal_separate_ones(mat, tmp_path):
    data = load(mat)
    trials = [Trial("GRAD", setting, 3) for setting in grid.TABLE_1[:12:4]]
    for trial, outcome in grid.run_trials(trials, data, tmp_path, jobs=1).items():
        hidden = RBM(**trial.setting._asdict(), random_state=3).fit_transform(data.features)
        alone = protocol.as_published(GradientMetric(), hidden, data)
        assert all(map(np.array_equal, outcome, alone))


def test_nested_selection_lets_each_fold_choose_for_itself(mat):
    data = load(mat)
    right, wrong = np.ones(len(data.triplets), bool), np.zeros(len(data.triplets), bool)
    good = protocol.Outcome(right, np.array([0.9, 0.1, 0.1]), np.array([0.9, 0.9, 0.1]))
    bad = protocol.Outcome(wrong, np.full(3, 0.5), np.full(3, 0.5))
    assert protocol.best_trained([good, bad]) == 1
    for by_validation, share in ((False, 1 / 3), (True, 2 / 3)):
        chosen = protocol.nested([good, bad], data, by_validation=by_validation)
        assert protocol.accuracy(chosen, data) == pytest.approx(share)


def test_the_command_prints_the_tables_draws_the_figures_and_resumes(run_cli, mat, monkeypatch):
    monkeypatch.setattr(grid, "TABLE_1", grid.TABLE_1[:3])
    output = mat.parent / "out"
    words = "reproduce", mat, "-o", output, "--runs", 2, "--grid", "--grid-runs", 2, "-j", 1
    report = run_cli(*words, "--json").json
    assert [len(report[part]) for part in ("table_3", "curves", "table_2")] == [8, 10, 2]
    euclidean, *_, ours = report["table_3"]
    assert euclidean["interval"][0] < euclidean["test"] < euclidean["interval"][1] < ours["test"]
    assert len(list(output.glob("figure-?.png"))) == 3

    monkeypatch.setattr(grid, "RBM", None)
    monkeypatch.setattr("tunekin.cli.reproduce.find_spec", lambda name: None)
    again = run_cli(*words)
    assert f"{report['table_2'][0]['test']:.2f}" in again.out
    assert "73.14" in again.out
    assert "pip install matplotlib" in again.err


def test_the_grid_on_a_cluster_equals_a_local_one_though_a_worker_is_killed(cluster, mat, tmp_path):
    (scheduler, workers), data = cluster, load(mat)
    trials = [Trial(name, setting, 0) for name in grid.LEARNERS for setting in grid.TABLE_1[:24]]
    address = scheduler.scheduler_address
    remote = grid.run_trials(
        trials, data, tmp_path / "remote", cluster=address, progress=lambda *_: workers[0].kill()
    )
    local = grid.run_trials(trials, data, tmp_path / "local", jobs=1)
    assert workers[0].wait(10)
    for trial in trials:
        assert all(map(np.array_equal, remote[trial], local[trial]))
