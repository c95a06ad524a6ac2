import math
import re
import sys

import pytest

from olaf_core.character import load_character
from olaf_core.documents import read_document
from olaf_description import OLAF
from olaf_hardware.calibration import Calibration
from olaf_show.mechanisms import load_mechanisms
from olaf_show.transmission import Transmission

SEEN_FROM = {"in front": 0, "his left": 1, "above": 2}


@pytest.fixture(scope="module")
def model():
    character = load_character(OLAF)
    return character, character.zero_pose(), Transmission(load_mechanisms(character))


class Builder:
    """Reads the prompts and turns the joints as they say. `mishaps` replace his n-th answer."""

    def __init__(self, robot, model, mishaps):
        self._bench, self._model, self._mishaps = robot.bench, model, mishaps
        self.heard, self.answers = "", 0

    def write(self, text):
        self.heard += text

    def flush(self):
        pass

    def readline(self):
        self.answers += 1
        if self.answers in self._mishaps:
            return self._mishaps[self.answers]()
        last = self.heard.splitlines()[-1]
        if turn := re.search(r"hold of (\w+) .* (anti)?clockwise as seen from (.*) \(", last):
            joint, anti, view = turn.groups()
            towards_him = self._model[1].joint(joint).xaxis[SEEN_FROM[view]]
            self.turn(joint, math.radians(10) * towards_him * (1 if anti else -1))
        return "\n"

    def turn(self, joint, angle):
        character, _, transmission = self._model
        show, moves = character.show, {joint: angle}
        if joint in show.names:
            turned = show.home + [angle * (name == joint) for name in show.names]
            after, before = (transmission.to_actuators(q[None])[0][0] for q in (turned, show.home))
            moves = dict(zip(show.names, after - before, strict=True))
        for name, move in moves.items():
            self._bench.place(name, self._bench.position(name) + move)


@pytest.fixture
def calibrate(model, monkeypatch):
    def run(robot, *words, mishaps=()):
        builder = Builder(robot, model, dict(mishaps))
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdin", builder)
            patch.setattr(sys, "stderr", builder)
            result = robot.run("calibrate", *words)
        return result._replace(err=builder.heard)

    return run


def wrong(robot):
    """The joints whose stored calibration is missing, or is not how they are mounted."""
    stored, bench = read_document(robot.calibration, Calibration).joints, robot.bench

    def right(joint, true):
        zero, sector = stored[joint], bench.wiring.bus_of(joint).protocol.sector
        error = math.remainder(zero.angle - true.angle, sector)
        same_pose = zero.reference == pytest.approx(true.reference, abs=1e-4)
        return zero.direction == true.direction and abs(error) < 0.002 and same_pose

    truth = bench.calibration.joints
    return [joint for joint, true in truth.items() if joint not in stored or not right(joint, true)]


def ctrl_c():
    raise KeyboardInterrupt


def test_all_joints_are_calibrated_with_no_torque_across_a_ctrl_c(robot, calibrate):
    olaf = robot()
    olaf.calibration.unlink()
    first = calibrate(olaf, mishaps={7: ctrl_c})  # in the middle of the third joint
    assert (first.status, len(wrong(olaf))) == (130, 23)
    assert "Saved 2 of 25 joints" in first.err and "zeros of 23 are kept" in first.err
    olaf.bench.place("right_knee", -0.3)  # he hangs from the gantry now
    second = calibrate(olaf, "--json")
    assert (second.status, len(second.json["joints"]), second.json["missing"]) == (0, 23, [])
    assert (wrong(olaf), olaf.mechanics.driven) == ([], set())
    assert "try again" not in second.err
    files = sorted(path.name for path in olaf.wiring.parent.iterdir())
    assert files == ["backups", "calibration.yaml", "wiring.yaml"]
    (backup,) = (olaf.wiring.parent / "backups").iterdir()  # one for a run, not one for a joint
    assert len(read_document(backup, Calibration).joints) == 2


def test_the_end_of_input_leaves_the_old_calibration_as_it_was(robot, calibrate):
    olaf = robot()
    before = olaf.calibration.read_bytes()
    result = calibrate(olaf, "jaw", mishaps={3: lambda: ""})
    assert (result.status, olaf.calibration.read_bytes()) == (2, before)
    assert "the input ended" in result.err


def test_one_joint_is_calibrated_at_its_stop_with_the_other_buses_unplugged(robot, calibrate):
    olaf = robot()
    stored = read_document(olaf.calibration, Calibration)
    olaf.calibration.write_text(
        olaf.calibration.read_text().replace(str(stored.joints["left_knee"].angle), "0.77")
    )
    assert wrong(olaf) == ["left_knee"]
    for bus in ("right_leg", "neck", "show"):
        olaf.rig.inject(bus, "unplug")
    olaf.bench.place("left_knee", 0.05)
    assert calibrate(olaf, "left_knee", "--at", 0.05).status == 0
    assert wrong(olaf) == []


def test_swapped_ids_and_a_turn_that_is_too_small_are_noticed_and_not_stored(robot, calibrate):
    olaf = robot()
    olaf.calibration.unlink()
    swap = {"neck_yaw": {"id": 2}, "neck_roll": {"id": 0}}
    olaf.rewire(lambda wiring: wiring["buses"]["neck"]["actuators"].update(swap))
    result = calibrate(olaf, "neck_yaw", mishaps={5: lambda: "\n", 6: lambda: "S\n"})
    assert "turned 0°, and that of neck_roll 10°" in result.err and "too little" in result.err
    assert (result.status, olaf.calibration.exists()) == (1, False)


def test_a_pose_that_is_still_moving_is_asked_for_again(robot, calibrate):
    olaf = robot()
    shaft = olaf.bench.shafts["left_knee"]
    olaf.mechanics.step = lambda: setattr(shaft, "position", shaft.position + 0.002)
    before = olaf.calibration.read_bytes()
    result = calibrate(olaf, "left_knee", "--keep-directions", mishaps={2: lambda: ""})
    assert "Still moving: left_knee" in result.err and "Nothing was changed" in result.err
    assert olaf.calibration.read_bytes() == before


def test_directions_that_are_known_are_not_asked_for(robot, calibrate):
    olaf = robot()
    other_way = -olaf.bench.calibration.joints["jaw"].direction
    olaf.rewire(lambda w: w["buses"]["show"]["actuators"]["jaw"].update(direction=other_way))
    result = calibrate(olaf, "jaw", "eyelid", "--keep-directions", mishaps={2: ctrl_c})
    assert (result.status, wrong(olaf)) == (0, ["jaw"])


def test_mistakes_are_named_before_any_question(robot, calibrate):
    olaf = robot()
    olaf.rig.inject("neck", "silent", 1)
    for words, complaint in (
        (["left_nee"], "did you mean 'left_knee'"),
        (["left_knee", "--at", "90"], "beyond left_knee's 0.05 to 2.4 rad"),
        (["neck_pitch"], f"neck_pitch (id 1 on {olaf.ports['neck']})"),
    ):
        result = calibrate(olaf, *words)
        assert (result.status, complaint in result.err, "Enter" in result.err) == (2, True, False)
