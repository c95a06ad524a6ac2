import shutil

import pytest

from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_hardware.bus_spec import bus_spec
from olaf_hardware.calibration import (
    Calibration,
    Zero,
    load_calibration,
    save_calibration,
    unverified,
)
from olaf_hardware.emulation.bench import Bench
from olaf_hardware.reference import reference_pose
from olaf_hardware.wiring import load_wiring

TEXT = (OLAF / "wiring.yaml").read_text()


@pytest.fixture
def edited(olaf, tmp_path):
    def load(old="", new=""):
        assert old in TEXT
        (tmp_path / "wiring.yaml").write_text(TEXT.replace(old, new, 1))
        return load_wiring(olaf, tmp_path / "wiring.yaml")

    return load


def test_olaf_has_three_body_buses_one_for_the_show_and_no_calibration(olaf):
    wiring = load_wiring(olaf)
    assert wiring.drivers() == {
        "body_driver": ("left_leg", "right_leg", "neck"),
        "show_driver": ("show",),
    }
    leg, show = wiring.bus_of("left_knee"), wiring.bus("show")
    assert (leg.baud, leg.rate, leg.min_rate, show.min_rate) == (4_000_000, 600, 100, 25)
    assert not load_calibration(wiring).joints
    with pytest.raises(OlafError, match="did you mean 'neck'"):
        wiring.bus("nek")
    with pytest.raises(OlafError, match="did you mean 'jaw'"):
        wiring.bus_of("jaws")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("left_knee: {id: 3}", "left_knee: {id: 15}", "left_knee.id: 15 is not from 0 to 14"),
        ("left_knee: {id: 3}", "left_knee: {id: 2}", "2 is also the id of left_hip_pitch"),
        ("      left_knee: {id: 3}\n", "", "no actuator for left_knee"),
        ("left_knee:", "left_kne:", "did you mean 'left_knee'"),
        ("right_knee:", "left_knee:", "left_knee is also on left_leg"),
        ("{id: 3}", "{id: 3, direction: 0}", "direction: Input should be 1 or -1"),
        ("XH540-V150", "XH540", "unknown model 'XH540'"),
        ("unitree-go", "unitree", "left_leg.protocol: unknown protocol 'unitree'"),
        ("/dev/olaf/neck", "/dev/olaf/left_leg", "is also the port of left_leg"),
        ("/dev/olaf/neck", "/dev/olaf/imu", "is also the port of the IMU"),
        ("    min_rate: 100", "    min_rate: 600", "must be below the rate of 600 Hz"),
        ("  neck:", "  neck,head:", "cannot hold a comma"),
        ("baud: 115200", "topic: imu/raw", "give either port or topic"),
        ("[0, 0, 0]", "[0, 0, 90]", r"imu.rotation: is in radians.*\[0.0, 0.0, 1.5708\]"),
        ("[0, 0, 0]", "[-15.0, 0, 0]", "imu.rotation: is in radians"),
        ("battery:", "battery: #", "battery: is empty"),
        ("battery:", "Battery: null #", "battery: is empty"),
        ("low: 21.0", "low: 19", "critical must be below low"),
    ],
)
def test_a_mistake_is_named(edited, old, new, message):
    with pytest.raises(OlafError, match=f"wiring.yaml: .*{message}"):
        edited(old, new)


def test_a_robot_may_leave_its_show_functions_unwired(edited):
    wiring = edited(TEXT[TEXT.index("  show:") : TEXT.index("imu:")])
    assert list(wiring.drivers()) == ["body_driver"]


def test_a_calibration_is_stored_beside_the_wiring_and_must_agree_with_it(olaf, edited):
    wiring = edited()
    calibration = Calibration(joints={"left_knee": Zero(reference=2.2, angle=0.4, direction=-1)})
    save_calibration(wiring, calibration)
    spec = bus_spec(olaf, wiring.bus("left_leg"), load_calibration(wiring))
    assert [(axis.angle, axis.direction) for axis in spec.axes[2:4]] == [(None, 1), (0.4, -1)]
    assert bus_spec(olaf, wiring.bus("left_leg"), calibration, ["left_knee"]).axes == spec.axes[3:4]
    with pytest.raises(OlafError, match=r"direction is -1, but wiring\.yaml says 1"):
        load_calibration(edited("{id: 3}", "{id: 3, direction: 1}"))


def test_an_installed_wiring_s_calibration_is_read_there_but_stored_elsewhere(
    olaf, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    (folder := tmp_path / "install/share/olaf").mkdir(parents=True)
    (tmp_path / "install/.colcon_install_layout").touch()
    wiring = load_wiring(olaf, shutil.copy(OLAF / "wiring.yaml", folder))
    old = "format: 1\njoints:\n  jaw: {reference: 0.0, angle: 0.4, direction: -1}\n"
    (folder / "calibration.yaml").write_text(old)
    assert load_calibration(wiring).joints == {"jaw": Zero(reference=0, angle=0.4, direction=-1)}
    new = Calibration(joints={"jaw": Zero(reference=0, angle=0.1, direction=1)})
    save_calibration(wiring, new)
    assert (folder / "calibration.yaml").read_text() == old and load_calibration(wiring) == new
    assert (tmp_path / "state/olaf/robots/olaf/calibration.yaml").exists()


def test_a_verification_goes_stale_when_the_mounting_or_a_direction_changes(olaf, edited):
    wiring = edited()
    calibration = Bench(wiring, reference_pose(olaf)).calibration
    assert unverified(wiring, calibration) == ""
    assert unverified(edited("[0, 0, 0]", "[0, 0, 6.2832]"), calibration) == ""
    assert "mounting" in unverified(edited("[0, 0, 0]", "[0, 0, 3.1416]"), calibration)
    zero = calibration.joints["left_knee"]
    calibration.joints["left_knee"] = zero.model_copy(update={"direction": -zero.direction})
    assert unverified(wiring, calibration, "") == "not verified: the direction of left_knee"
    assert "12 more" in unverified(wiring, Calibration(joints=calibration.joints))


def test_an_emulated_robot_with_no_battery_has_none(olaf, edited, tmp_path):
    wiring = edited("battery:", "#")
    ports = {name: f"/dev/{name}" for name in wiring.buses}
    path = Bench(wiring, reference_pose(olaf)).write(tmp_path / "emulated", ports)
    assert load_wiring(olaf, path).battery is None


def test_in_the_reference_pose_he_sits_with_his_head_on_its_stop(olaf):
    pose = reference_pose(olaf)
    assert pose["left_knee"] > 2
    assert [pose[name] for name in olaf.neck.names] == pytest.approx([0, olaf.neck.upper[1], 0])
