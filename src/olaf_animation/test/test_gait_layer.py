"""Arms and face in a gait, the head's lead, and the choice of gait."""

import shutil
from itertools import count, product

import mujoco
import numpy as np
import pytest

from olaf_animation.clip import Clip
from olaf_animation.curves import Key
from olaf_animation.engine import Engine
from olaf_animation.gait_curves import Gaits
from olaf_animation.inputs import Puppet, Stride
from olaf_animation.library import Library
from olaf_core import TICK
from olaf_core.character import Character, load_character
from olaf_description import OLAF
from olaf_motion.style import load_style

CHARACTER = load_character(OLAF)
LIBRARY, GAITS = Library(CHARACTER), Gaits(CHARACTER)
CYCLE = 0.6  # s, of the walk in place


class Walker:
    """The engine over legs whose phase turns evenly."""

    def __init__(self, engine=None):
        self.engine = engine or Engine(CHARACTER, 0, LIBRARY, GAITS)
        self._ticks = count()

    def run(self, seconds, skill="stand", gait="heel_toe", pace=(0, 0, 0), **sticks):
        """Each channel's values, and the phases. `pace` is a velocity, or one for each tick."""
        rows, ticks = [], round(seconds / TICK)
        for velocity in np.broadcast_to(np.array(pace, dtype=float), (ticks, 3)):
            time = next(self._ticks) * TICK
            stride = Stride(skill, gait, time / CYCLE % 1, velocity)
            self.last = last = self.engine.step(time, Puppet(velocity, **sticks), None, stride)
            rows.append([*last.command.torso[0], *last.command.neck[0], *last.pose, stride.phase])
        return dict(zip([*self.engine.channels.names, "phase"], np.transpose(rows), strict=True))


@pytest.fixture
def him():
    him = Walker()
    him.run(1.5)
    return him


def with_show(folder, show, roles=""):
    """Olaf, with `show` as his only gait's curves."""
    shutil.copytree(OLAF, folder, ignore=shutil.ignore_patterns("policies", "clips", "gaits"))
    (folder / "animation.yaml").write_text(f"format: 1\n{roles}")
    (folder / "gaits").mkdir()
    (folder / "gaits/heel_toe.yaml").write_text(
        "format: 1\nsamples:\n  in_place:\n    velocity: [0, 0, 0]\n    stance_width: 0.17\n"
        "    events: {left_off: 0.06, left_on: 0.3, right_off: 0.36, right_on: 0.6}\n"
        f"    swing_height: [0.03]\n    {show}\n"
    )
    return Character(folder, CHARACTER.file, CHARACTER.spec())


def test_the_curves_are_no_part_of_what_a_policy_learns(tmp_path):
    curves = "show: {Jaw: [0, 0.1]}\n    phases: {Show.JAW: [0.1, 0.3]}"
    plain, lively = (load_style(with_show(tmp_path / n, s)) for n, s in (("a", ""), ("b", curves)))
    assert lively.samples["in_place"].curves["show.jaw"] == (0, 0.1)
    assert plain.contents() == lively.contents()


@pytest.mark.parametrize("skill", ["stand", "clip"])
def test_his_arms_hang_at_ease_unless_he_walks(him, skill):
    values = him.run(1, skill)
    assert max(values["left_arm_pitch"].max(), values["right_arm_pitch"].max()) < -0.4
    assert np.ptp(values["left_arm_swing"]) < 0.01


@pytest.mark.parametrize(("speed", "peak", "least"), [(0.4, 0.04, 0.9), (-0.2, 0.54, 0.4)])
def test_each_arm_swings_with_the_opposite_leg(him, speed, peak, least):
    him.run(1.5, "walk", pace=(speed, 0, 0))
    values = him.run(CYCLE, "walk", pace=(speed, 0, 0))
    left, right = values["left_arm_swing"], values["right_arm_swing"]
    late = (TICK + CHARACTER.show.delay[0]) / CYCLE  # the drive is there this much later
    found = np.angle(left @ np.exp(2j * np.pi * (values["phase"] + late))) / (2 * np.pi) % 1
    assert found == pytest.approx(peak, abs=0.02) and np.ptp(left) > least
    assert right == pytest.approx(np.roll(left, len(left) // 2), abs=0.01)


def test_the_arms_swing_on_as_he_slows_down_and_then_settle(him):
    def both(values):
        return (values["left_arm_swing"] + values["right_arm_swing"]) / 2

    ease = both(him.run(TICK))[0]
    him.run(1.5, "walk", pace=(0.4, 0, 0))
    slowing = both(him.run(0.6, "walk", pace=np.linspace((0.4, 0, 0), (0, 0, 0), 30)))
    after = both(him.run(2))
    assert slowing.max() > ease + 0.12 and after.min() < ease - 0.01
    assert after[-1] == pytest.approx(ease, abs=0.002)


def test_no_start_stop_or_change_of_gait_makes_a_jump(him):
    runs = [him.run(TICK)]
    for gait, skill in product(GAITS.names, ("walk", "stand")):
        runs.append(him.run(0.5, skill, gait))
    arm = np.hstack([run["left_arm_swing"] for run in runs])
    assert np.ptp(arm) > 0.9
    assert np.abs(np.diff(arm)).max() / TICK < 0.8 * CHARACTER.show.max_speed[0]


def test_no_shipped_gait_brings_an_arm_near_his_body():
    model, data = CHARACTER.model, CHARACTER.zero_pose()
    arms, skirt = [model.geom(f"{side}_arm").id for side in ("left", "right")], model.geom("skirt")
    joints = [model.joint(name).qposadr[0] for name in CHARACTER.show.names]
    assert not GAITS.broken
    for curves, speed in product(GAITS.curves.values(), (-0.2, 0, 0.2, 0.4)):
        for pose in curves.at(np.array([speed, 0, 0]), np.arange(12) / 12):
            lowered = pose[LIBRARY.channels.show] - 0.1  # by his breathing
            data.qpos[joints] = np.maximum(lowered, CHARACTER.show.lower)
            mujoco.mj_kinematics(model, data)
            assert (
                min(mujoco.mj_geomDistance(model, data, a, skirt.id, 1, None) for a in arms) > 0.02
            )


def test_a_clip_from_home_leaves_the_pose_at_ease_and_returns_to_it(him):
    keys = [Key(0, 0), Key(0.7, 1), Key(1.3, 1), Key(2, 0)]
    him.engine.play(Clip("raise", {"left_arm_pitch": keys, "right_arm_pitch": [Key(0, 0.1)]}))
    left, right = map(him.run(2.6).get, ("left_arm_pitch", "right_arm_pitch"))
    assert left[35:65] == pytest.approx(1) and right[7:100] == pytest.approx(0.1)
    assert left[:4].max() < -0.3 and left[100:].max() < -0.4


def test_he_blinks_fully_through_a_gait_s_lids(tmp_path):
    character = with_show(tmp_path / "a", "show: {eyelid: [-0.3]}", "lids: {closed: {eyelid: 1}}")
    lid = Walker(Engine(character)).run(4)["eyelid"]
    assert (np.median(lid), lid.max()) == pytest.approx((-0.3 / 1.4, 1), abs=0.01)


def test_roles_are_cast_and_fitted_to_range_and_speed(tmp_path):
    roles = "roles: {eyebrow: {jaw: 10}}"
    show = "show: {eyebrow: [0.1, 0.2], eye_pitch: [0.4, -0.4, 0.4, -0.4, 0.4, -0.4]}"
    gaits = Gaits(with_show(tmp_path / "a", show, roles))
    cycle = gaits.curves["heel_toe"].at(np.zeros(3), np.arange(60) / 60)
    jaw, brow, eyes = (cycle[:, LIBRARY.channels.index(n)] for n in ("jaw", "eyebrow", "eye_pitch"))
    assert (jaw.min(), jaw.max()) == pytest.approx((0.3, 0.6)) and not brow.any()
    assert np.abs(np.diff(eyes)).max() / (CYCLE / 60) == pytest.approx(7)


def test_a_misspelt_role_is_named_and_he_still_walks(tmp_path):
    him = Walker(Engine(with_show(tmp_path / "a", "show: {left_arm_swng: [0.3]}")))
    assert "samples.in_place.show: unknown role" in (why := him.engine.gaits.broken["heel_toe"])
    assert "did you mean 'left_arm_swing'" in why
    assert not him.run(0.2, "walk", walk=True)["left_arm_swing"].any()
    assert him.last.command.walk[0]


def test_eyes_and_head_look_into_a_turn_unless_they_are_directed(him):
    values = him.run(1, "walk", pace=(0, 0, -5))
    assert values["neck_yaw"][-1] == pytest.approx(-0.4)
    assert values["left_eye_yaw"].min() < -0.25 < values["left_eye_yaw"][-1]
    stick = np.array([0.5, 0])
    assert him.run(0.1, "walk", pace=(0, 0, -0.8), gaze=stick)["neck_yaw"] == pytest.approx(0.475)
    assert not him.run(0.1, "stand", pace=(0, 0, -0.8))["neck_yaw"].any()  # as after a stop
    him.engine.look_at([5, 0, 1])
    assert not him.run(0.1, "walk", pace=(0, 0, -0.8))["neck_yaw"].any()


def test_the_gait_is_kept_through_a_refusal_a_silence_and_a_rest():
    engine = Engine(CHARACTER, 0, LIBRARY, GAITS)
    sneaky = 1 + GAITS.names.index("sneaky")
    assert engine.step(0, Puppet(gait="sneaky")).command.gait == [sneaky]
    refused = engine.step(0.02, Puppet(gait="silly"))
    assert refused.command.gait == [sneaky] and "unknown gait 'silly'" in refused.refused_gait
    assert engine.step(0.04).command.gait == [sneaky]
    engine.set_mode("resting")
    assert engine.step(0.06, Puppet(gait="sneaky")).command.gait == [sneaky]
    assert engine.step(0.08, Puppet()).command.gait == [0]
