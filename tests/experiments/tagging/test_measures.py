import numpy as np
import pytest

from tunekin.experiments.tagging.measures import by_tag, precision_at, summary

TRUTH = np.array([[1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 0]], bool)
SCORES = np.array([[0.9, 0.1, 0.2], [0.3, 0.8, 0.4], [0.6, 0.7, 0.0], [0.1, 0.2, 0.3]])


def test_measures_worked_out_on_paper():
    assert summary(TRUTH, SCORES, SCORES > 0.5) == pytest.approx(
        {
            "precision": (1 / 2 + 1 + 0) / 3,
            "recall": (1 / 2 + 1 + 0) / 3,
            "F-score": (1 / 2 + 1 + 0) / 3,
            "accuracy": (1 / 2 + 1 + 1) / 3,
            "negative accuracy": (1 / 2 + 1 + 1) / 3,
            "ROC-AUC by tag": (3 / 4 + 1) / 2,
            "PR-AUC by tag": (5 / 6 + 1) / 2,
            "ROC-AUC by clip": (1 + 1 / 2 + 1) / 3,
            "ROC-AUC pooled": 29.5 / 32,
            "precision at 3": 4 / 12,
        }
    )


def test_a_single_tag():
    found = by_tag(TRUTH[:, :1], SCORES[:, :1], SCORES[:, :1] > 0.2)
    assert (found["precision"], found["recall"]) == (pytest.approx([2 / 3]), [1])


def test_tied_scores_earn_what_chance_would():
    assert precision_at(TRUTH, np.zeros(TRUTH.shape), 1) == pytest.approx(TRUTH.mean())
    assert precision_at(TRUTH, SCORES, 1) == 3 / 4
