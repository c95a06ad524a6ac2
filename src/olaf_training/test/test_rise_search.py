import json

import numpy as np
import pytest

from olaf_cli import main as cli
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_import.bipeds import Biped
from olaf_policy.power.rest import Rest
from olaf_policy.power.rise_file import SHORTEST_MOVE, load_rise
from olaf_training.rise.overlap import Overlap
from olaf_training.rise.sampler import Sampler, Shape
from olaf_training.rise.what_if import strengthened

CHARACTER = load_character(OLAF)
CROUCH = Rest(CHARACTER, 1).path[-1]


def test_every_candidate_is_within_range_and_runs_from_crouch_to_crouch():
    sampler, body = Sampler(CHARACTER, CROUCH, Shape(3, False)), CHARACTER.body
    moves = sampler.moves(3 * sampler.draw(50, np.random.default_rng(0)))
    assert np.diff(moves.ends, prepend=0).min() >= SHORTEST_MOVE
    for time in (0, moves.ends.max()):
        assert moves.at(np.full(50, time)) == pytest.approx(np.tile(CROUCH, (50, 1)))
    for time in np.linspace(0, moves.ends.max(), 20):
        angles = moves.at(np.full(50, time))
        assert ((body.lower <= angles) & (angles <= body.upper)).all()


def test_the_sampler_finds_the_peak_of_a_known_score():
    sampler, random = Sampler(CHARACTER, CROUCH, Shape(1, True)), np.random.default_rng(0)
    peak = random.normal(size=len(sampler.mean))
    for _ in range(25):
        candidates = sampler.draw(96, random)
        sampler.refit(candidates, -np.square(candidates - peak).sum(1), 0.15)
    assert sampler.mean == pytest.approx(peak, abs=0.1)


def test_crossed_legs_overlap_and_the_crouch_does_not():
    crossed, names = CHARACTER.body.home.copy(), CHARACTER.body.names
    crossed[[names.index("left_hip_roll"), names.index("right_hip_roll")]] = -0.35, 0.35
    depth = Overlap(CHARACTER, CROUCH[None], 2).depth(np.array([CROUCH, crossed]))
    assert depth[0] == 0 and depth[1] > 0.01


def test_a_what_if_changes_only_the_joints_that_it_names():
    body, stronger = CHARACTER.body, strengthened(CHARACTER, ["left_knee"], 0.2, 2).body
    knee = np.array(body.names) == "left_knee"
    assert stronger.upper - body.upper == pytest.approx(0.2 * knee)
    assert stronger.max_torque / body.max_torque == pytest.approx(1 + knee)
    with pytest.raises(OlafError, match="did you mean 'left_knee'"):
        strengthened(CHARACTER, ["left_kne"], 0.2, 1)


@pytest.mark.slow
def test_the_search_finds_how_a_stubby_biped_gets_up_from_his_front(tmp_path, capsys):
    biped = Biped(leg=0.12, hips=0.7, ankle=("pitch",), knees="backward", neck=("pitch",))
    folder = biped.character(tmp_path / "tumbler")
    options = ("--steps", "2e5", "--threads", "1", "--json")
    status = cli.main(["train", "rise", "--character", str(folder), *options])
    result = json.loads(capsys.readouterr().out)
    assert result["test"]["got_up_from"]["front"] > 0.9
    stored = load_rise(load_character(folder)).provenance.verdict.status
    assert status == 1 and stored != "passed", "he has no policy to take over"
