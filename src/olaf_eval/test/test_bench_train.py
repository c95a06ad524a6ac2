import json

import pytest

from olaf_cli.main import main
from olaf_eval.bench import train


def test_a_run_that_never_walks_counts_as_endless():
    def runs(*missed):
        return [
            {"minutes": minutes, "missed": ["falls"] * miss, "memory_mb": 100 * minutes}
            for minutes, miss in zip((1, 2, 3), missed, strict=True)
        ]

    assert train.summarise(runs(1, 0, 0)) == {"minutes_to_walk": 3, "memory_mb": 300}
    assert train.summarise(runs(1, 1, 0))["minutes_to_walk"] is None


@pytest.mark.slow
def test_too_little_time_is_reported_as_a_miss(capfd):
    assert main(["bench", "train", "--seeds", "1", "--minutes", "0.01", "--json"]) == 1
    figures = json.loads(capfd.readouterr().out)
    assert figures["minutes_to_walk"] is None
    assert figures["runs"][0]["missed"]
    assert figures["runs"][0]["steps"] > 0
    assert figures["memory_mb"] > 0 < figures["mjbatch_steps_per_second"]
