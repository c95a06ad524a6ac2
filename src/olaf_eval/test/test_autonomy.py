import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_eval.suites.autonomy import BARS, MODEL, OPERATOR, Length, classify, measure_autonomy


def test_the_classifier_weighs_each_feature_by_its_spread():
    calm, wild = np.array([[0.0, -50], [0.1, 50]]), np.array([[1.0, -10], [1.1, 90]])
    rows = np.array([[0.1, 60], [0.9, -20]])
    assert classify([("calm", calm), ("wild", wild)], rows) == ["calm", "wild"]


def test_the_model_and_the_operator_are_scored_in_one_batch(cached_gait):
    length = Length(2, 1, {MODEL: 1, OPERATOR: 1})
    figures = measure_autonomy(load_character(OLAF), None, 0, length)
    assert figures.keys() >= BARS.keys() and figures[OPERATOR].keys() >= BARS.keys()
    assert figures["falls"] == 0 and figures["minutes"] == pytest.approx(5 * 2 / 60)
    # With one run of each mood, none is left that could teach the classifier that run's own.
    assert figures[OPERATOR]["mood_accuracy"] == 0 < figures["mood_accuracy"]
