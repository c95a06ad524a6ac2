"""Real drivers, on serial bytes to emulated drives, with an actuator of hidden values behind."""

import math
import os
from dataclasses import replace

import pytest

from olaf_commissioning.identify import findings
from olaf_commissioning.identify.fit import Estimate
from olaf_commissioning.identify.link import link_inertia
from olaf_commissioning.identify.live import SweepRequest
from olaf_commissioning.identify.plant import Plant, Truth
from olaf_commissioning.identify.rehearsal import draw_truth, rehearse
from olaf_core.character import load_character
from olaf_hardware.emulation.bench import Bench
from olaf_hardware.emulation.rig import Rig
from olaf_hardware.emulation.stepped_clock import SteppedClock
from olaf_hardware.protocol import load_protocol
from olaf_hardware.wiring import OwnFigures, load_wiring

pytestmark = pytest.mark.long

# The Open Duck Mini's servo, in the place of Olaf's.
STS3215 = {
    "kp: 5, kd: 0.2, max_torque: 2,": "kp: 13.37, kd: 0.55, max_torque: 3.2,",
    "static_friction: 0.05\n": "static_friction: 0.068\n",
    "armature: 0.0058": "armature: 0.027",
}
BENCHES = [
    ("dynamixel", "left_arm_swing", 0.0),
    ("feetech", "left_arm_swing", 0.25),
    ("unitree-a1", "neck_yaw", 0.0),
    ("unitree-go", "left_knee", 1.0),
]
DRAWS = int(os.environ.get("OLAF_IDENTIFY_DRAWS", 3))  # each takes 3 s; the GO has a test below


def rewired(character, joint, name):
    wiring, protocol = load_wiring(character), load_protocol(name)
    bus = wiring.bus_of(joint)
    figures = OwnFigures(
        protocol.voltage, protocol.own_damping, protocol.armature, protocol.top_speed
    )
    changes = {"id": 1, "model": protocol.models[0], "own": figures}
    (own,) = (replace(a, **changes) for a in bus.actuators if a.joint == joint)
    bus = replace(bus, protocol=protocol, baud=protocol.baud, rate=100.0, actuators=(own,))
    return replace(wiring, buses={bus.name: bus})


def assert_found(values, truth):
    assert values["delay"] == pytest.approx(truth.delay, abs=0.003)
    assert values["gain"] == pytest.approx(truth.gain, rel=0.15)
    assert values["static_friction"] == pytest.approx(truth.static_friction, rel=0.15)


def test_a_joint_that_rattles_in_its_play_is_warned_of(folder):
    character, joint = load_character(folder), "left_arm_swing"
    wiring, before = rewired(character, joint, "dynamixel"), character.file.actuator_of(joint)
    request = SweepRequest(joint, None, None, link_inertia(character, joint))
    truth = draw_truth(character, wiring, request, 0.0, 115)
    assert truth.actuator.backlash[0] > 0.015
    sweep, link = rehearse(character, wiring, request, truth), Estimate(request.link, 0.0)
    assert "rattles" in findings.identify(sweep, before, findings.Rigging(link, None)).cautions[0]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(DRAWS))
def test_hidden_delay_gain_and_friction_are_found(folder, seed):
    protocol, joint, load = BENCHES[seed % len(BENCHES)]
    for old, new in STS3215.items() if protocol == "feetech" else ():
        file = folder / "character.yaml"
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))
    character = load_character(folder)
    wiring, before = rewired(character, joint, protocol), character.file.actuator_of(joint)
    request = SweepRequest(joint, None, None, link_inertia(character, joint))
    truth = draw_truth(character, wiring, request, load, seed)
    sweep, link = rehearse(character, wiring, request, truth), Estimate(request.link, 0.0)
    blind = protocol == "feetech"
    found = findings.identify(sweep, before, findings.Rigging(link, load if blind else None))
    assert_found(found.changes, truth.actuator)
    assert found.changes["armature"] == pytest.approx(truth.actuator.armature, rel=0.5)
    if blind:  # with no known load, it can tell only the friction for each unit of gain
        found = findings.identify(sweep, before, findings.Rigging(link, None))
        assert (found.scale, "gain" in found.changes) == ("none", False)
        ratio = truth.actuator.static_friction / truth.actuator.gain
        assert found.changes["static_friction"] == pytest.approx(ratio, rel=0.15)


@pytest.fixture
def knee(folder, identify, tmp_path, monkeypatch):
    """Runs the command on a left knee that starts 0.02 rad from its lower stop."""
    character, clocks, made = load_character(folder), [], SteppedClock.__init__
    monkeypatch.setattr(SteppedClock, "__init__", lambda c, at: made(c, at) or clocks.append(c))
    lower = character.model.joint("left_knee").range[0]
    link, like = link_inertia(character, "left_knee"), character.file.actuator_of("left_knee")

    def run(*words, load=0.0, stops=(-math.inf, math.inf)):
        wiring = load_wiring(character)
        bench = Bench(wiring, dict.fromkeys(character.joints.names, float(lower) + 0.02))
        truth, shaft = Truth.draw(like, link, load, False, 0), bench.shafts["left_knee"]
        plant, run.truth, run.room = Plant(shaft, truth, stops), truth.actuator, []
        step = plant.step

        def watched():
            step()
            if shaft.kp:  # time also runs while the command starts, for as long as that takes
                run.room.append(bench.position("left_knee") - lower)

        plant.step = watched
        buses = bench.power_up()
        with Rig({"left_leg": buses["left_leg"]}, plant, fast=True, patience=120) as rig:
            ports = {name: f"/unused/{name}" for name in buses} | rig.ports
            more = ["--wiring", bench.write(tmp_path, ports, 100), "--clock", rig.address]
            with rig.running():
                try:
                    result = identify("left_knee", *words, *more)
                finally:
                    for clock in clocks:
                        clock.release()
        assert not any(each.kp for each in bench.shafts.values())
        return result

    return run


@pytest.mark.slow
def test_a_sweep_keeps_off_the_stop_and_its_values_reach_the_character(knee, folder, identify):
    status, report, _ = knee()
    assert (status, report["written"]) == (0, "measured.left_knee")
    assert 0 < min(knee.room) < max(knee.room) < 0.4
    character = load_character(folder)
    written = character.file.actuator_of("left_knee")
    assert_found(dict(written), knee.truth)
    assert sum(written.backlash) / 2 == pytest.approx(knee.truth.backlash[0], rel=0.5)
    assert character.file.actuator_of("right_knee") == character.file.actuators["go_m8010_6"]
    error = report["simulation_error_rad"]
    assert error["after"] < error["before"] / 4

    again = identify("left_knee", "--recording", report["sweep"], "--dry-run").report
    assert again["values"] == report["values"]
    assert (again["written"], again["plot"] != report["plot"]) == (None, True)


def test_a_rehearsal_s_sweep_never_changes_a_character(identify, folder):
    before = (folder / "character.yaml").read_bytes()
    sweep = identify("left_knee", "--emulate", 3).report["sweep"]
    status, report, _ = identify("left_knee", "--recording", sweep, "--all")
    assert (status, report["rehearsal"], report["written"]) == (0, True, None)
    assert (folder / "character.yaml").read_bytes() == before


def test_a_blocked_joint_is_reported_within_seconds_and_nothing_is_written(knee, untouched):
    status, report, err = knee(stops=(-0.01, 0.01))
    assert (status, report["problem"], "is blocked" in err) == (1, "blocked", True)
    assert len(knee.room) * Plant.period < 6e9
    assert untouched()


def test_a_joint_that_its_load_drags_away_is_let_go(knee, untouched):
    status, report, _ = knee("--torque", 0.5, load=2.0)
    assert (status, report["problem"], untouched()) == (1, "overloaded", True)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("left_nee", "did you mean 'left_knee'"),
        ("left_knee --amplitude 2", "amplitude must be"),
        ("left_knee --torque 11", "at most 10 N·m"),
        ("left_knee --load nan", "load must be"),
        ("left_knee --start 1", "needs --recording"),
    ],
)
def test_a_wrong_option_is_refused_before_any_port_is_opened(identify, words, complaint):
    status, _, err = identify(*words.split(), "--emulate", 0)
    assert (status, complaint in err) == (2, True), err
