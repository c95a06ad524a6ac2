"""`olaf wire`, and the first day with Feetech servos."""

import math

import pytest

from olaf_cli import main as cli
from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_feetech.protocol import FEETECH
from olaf_hardware.emulation.bench import Bench
from olaf_hardware.emulation.device import Shaft
from olaf_hardware.imu.emulator import WitMotionEmulator
from olaf_hardware.wiring import load_wiring


@pytest.fixture
def wire(tmp_path):
    def write(protocol, *words):
        path = tmp_path / "first.yaml"
        status = cli.main(["wire", "--protocol", protocol, "--wiring", str(path), *words])
        return status or load_wiring(load_character(OLAF), path)

    return write


def test_a_protocol_with_few_ids_gets_more_buses_and_no_file_is_replaced_unasked(wire, capsys):
    assert [len(bus.actuators) for bus in wire("unitree-a1").buses.values()] == [3] * 8 + [1]
    assert wire("dynamixel") == 2 and "--force" in capsys.readouterr().err
    assert wire("dynamixel", "--force").battery.low == 21


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (("--ids", "1-24"), "found 24, for these 25: left_hip_yaw"),
        (("--ids", "1-24,3"), "3 is given twice"),
        (("--ids", "240-99999"), "253 is not from 0 to 252"),
        (("--ids", "one"), "'one' is neither"),
        (("--model", "STS3251"), "did you mean 'STS3250'"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(wire, capsys, tmp_path, words, complaint):
    assert wire("feetech", *words) == 2
    assert complaint in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_new_servo_gets_its_id_and_its_centre(workshop):
    shaft = Shaft(2.0, voltage=7.4)
    shop = workshop({"bus": FEETECH.emulate(FEETECH.baud, {1: ("STS3215", shaft)})}, {1: shaft})
    port = (shop.ports["bus"], "--protocol", "feetech", "--json")
    assert shop.olaf("servo", *port, "--id", 20, "--centre").json["id"] == 20
    (row,) = shop.olaf("scan", *port, "--baud", FEETECH.baud).json["actuators"]
    assert (row["id"], row["position_rad"], row["voltage_v"]) == (20, 0, 7.4)
    assert "id 1 does not answer" in shop.olaf("servo", *port, "--id", 21).err
    assert not shop.mechanics.driven


def test_the_doctor_warns_of_the_end_of_a_turn_and_a_joint_jogs(
    wire, seated, workshop, tmp_path, capsys
):
    bench = Bench(wire("feetech"), seated[1])
    assert "set max_speed to 5.2" in capsys.readouterr().err
    zeros = bench.calibration.joints
    zeros["left_hip_yaw"] = zeros["left_hip_yaw"].model_copy(update={"angle": math.pi - 0.1})
    bench.shafts["left_hip_yaw"].position = math.pi - 0.1
    shop = workshop(bench.power_up() | {"imu": WitMotionEmulator()}, bench.shafts, ["neck_yaw"])
    wiring = ("--wiring", bench.write(tmp_path, shop.ports), "--json")
    doctor = shop.olaf("doctor", *wiring).json
    assert doctor["ok"], doctor
    warned = {(c["check"], c["subject"]) for c in doctor["checks"] if c["status"] == "warning"}
    assert {("travel", "left_hip_yaw"), ("gains", "body")} <= warned
    assert ("travel", "right_hip_yaw") not in warned
    assert not shop.mechanics.driven
    assert shop.olaf("jog", "neck_yaw", *wiring).json["followed"]
    assert shop.mechanics.driven == {"neck_yaw"}
