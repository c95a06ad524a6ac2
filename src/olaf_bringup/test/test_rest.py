"""Resting, for heat and on request, through the public interface."""

import shutil

import pytest
from diagnostic_msgs.msg import DiagnosticArray

from olaf_description import OLAF


@pytest.fixture(scope="module")
def simulation(simulate, tmp_path_factory):
    """Legs that start near their limit, and pass it within 15 s of merely standing."""
    folder = shutil.copytree(OLAF, tmp_path_factory.mktemp("hot") / "olaf")
    before, legs = (folder / "character.yaml").read_text(encoding="utf-8").split("  leg:")
    limits = "hold_below: 80, rest_at: 85, cut_off: 90"
    hot = f"  leg: {{cooling: 0.01, heating: 0.04, ambient: 76, {limits}}}\n"
    (folder / "character.yaml").write_text(f"{before}{hot}  unused:{legs}", encoding="utf-8")
    with simulate("--lockstep", "--character", str(folder)) as running:
        yield running
    assert running.process.returncode == 0 and "Traceback" not in running.log


def sits_upright(robot):
    q = robot.truths[-1].pose.pose.orientation
    return robot.position.z == pytest.approx(0.17, abs=0.01) and q.x**2 + q.y**2 < 0.001


@pytest.mark.slow
def test_heat_is_first_governed_and_then_rests_him(robot):
    reports = robot.probe.listen(DiagnosticArray, "diagnostics")
    assert robot.becomes("resting", within=30, each_tick=robot.holding(forward=0.2))
    assert "and must rest at 85 °C" in robot.status.reason
    assert robot.becomes("off", within=10, each_tick=robot.holding(forward=0.2))
    assert robot.status.reason.startswith("rested: ")
    assert sits_upright(robot)
    said = [s.message for report in reports for s in report.status if s.name == "policy: governor"]
    assert any(message.startswith("speed and posture eased to") for message in said)


def test_asked_to_rest_he_sits_without_power_until_he_is_armed(robot):
    assert robot.call("rest").success
    assert robot.becomes("off", within=10)
    robot.spend(2)
    assert [status.mode for status in robot.statuses] == ["standing", "resting", "off"]
    assert sits_upright(robot)
    assert not robot.call("rest").success
    assert robot.call("arm").success
    assert robot.becomes("standing", within=8)
    assert [status.mode for status in robot.statuses][3:] == ["arming", "standing"]
    assert robot.position.z > 0.28
