"""The first day with Robstride motors, and a joint that has gears of its own."""

import shutil

import pytest

from olaf_cli import main as cli
from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_hardware.emulation.bench import Bench
from olaf_hardware.emulation.device import Shaft
from olaf_hardware.imu.emulator import WitMotionEmulator
from olaf_hardware.wiring import load_wiring
from olaf_robstride.protocol import ROBSTRIDE


def test_a_new_motor_gets_its_id(workshop):
    shaft = Shaft(2.0, voltage=48.0)
    shop = workshop({"bus": ROBSTRIDE.emulate(ROBSTRIDE.baud, {127: ("RS03", shaft)})}, {1: shaft})
    port = (shop.ports["bus"], "--protocol", "robstride", "--json")
    assert shop.olaf("servo", *port, "--id", 3).json["was"] == {"id": 127}
    (row,) = shop.olaf("scan", *port).json["actuators"]
    assert (row["id"], row["model"], row["voltage_v"], row["baud"]) == (3, "RS03", 48, 1_000_000)
    assert not shop.mechanics.driven


def test_an_interface_that_is_not_there_comes_with_its_remedy(capsys):
    assert cli.main(["scan", "olafnocan9", "--protocol", "robstride"]) == 2
    assert "ip link set olafnocan9 up type can bitrate 1000000" in capsys.readouterr().err


def test_the_doctor_passes_them_and_a_geared_joint_jogs_by_the_joint_s_angle(
    seated, workshop, tmp_path, capsys
):
    folder = shutil.copytree(OLAF, tmp_path / "olaf")
    file = folder / "character.yaml"
    file.write_text(file.read_text().replace("neck_yaw: &neck {", "neck_yaw: &neck {ratio: 2, "))
    own = ("--character", folder, "--json")
    wire = ("--protocol", "robstride", "--port", "can0", "--force")
    assert cli.main(["wire", *map(str, own), *wire]) == 0
    capsys.readouterr()
    wiring = load_wiring(load_character(folder))
    bench = Bench(wiring, seated[1])
    shop = workshop(bench.power_up() | {"imu": WitMotionEmulator()}, bench.shafts, ["neck_yaw"])
    own += ("--wiring", bench.write(tmp_path, shop.ports, max_rate=50))
    doctor = shop.olaf("doctor", *own).json
    assert doctor["ok"] and not shop.mechanics.driven, doctor

    shaft, seen, step = bench.shafts["neck_yaw"], [], shop.mechanics.step
    shop.mechanics.step = lambda: step() or seen.append((shaft.position, shaft.kp))
    jogged = shop.olaf("jog", "neck_yaw", "--by", 0.1, *own).json
    angles, gains = zip(*seen, strict=True)
    assert jogged["moved_rad"] == pytest.approx(0.1, abs=0.005)
    assert (max(angles) - min(angles), max(gains)) == pytest.approx((0.2, 18 / 4), abs=0.02)
    assert shaft.max_torque == jogged["torque_limit_nm"] / 2
