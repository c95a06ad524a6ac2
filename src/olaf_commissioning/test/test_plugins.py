"""Drivers from other packages: the example of docs/plugins.md, and unsafe and broken ones."""

import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from olaf_cli import main as cli
from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_hardware.conformance import CHECKS, Breach, check
from olaf_hardware.emulation.bench import Bench
from olaf_hardware.imu.emulator import WitMotionEmulator
from olaf_hardware.protocol import load_protocol
from olaf_hardware.wiring import load_wiring

PAGE = (Path(__file__).parents[3] / "docs" / "plugins.md").read_text()
FILES = dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", PAGE, re.S))

# What is changed in the example, and the check that must then fail, with what words.
UNSAFE = [
    ("0, 0, motor.damping)) for", "0, 5, motor.damping)) for", "killed", "left with torque"),
    ("motor in self.motors]", "motor in self.motors[::2]]", "bad_ids", "leave it out"),
    ("motor in self.motors]", "motor in self.motors[1:]]", "broken_off", "left with torque"),
    ("(0.0, 0.0, motor.damping)", "(0.0, 1.0, motor.damping)", "first_target", "given torque"),
    ("(0.0, 0.0, motor.damping)", "(0.0, 1.0, motor.damping)", "stale_targets", "with torque"),
    ("position=0.0, kp=0.0", "position=0.0, kp=1.0", "scan", "given torque"),
    ("abs(v) < 1e4", "not abs(v) > 1e4", "bad_numbers", "nan rad away"),
    ("id, position, kp, kd)", "id, position, kp * 1.08, kd)", "torque_limit", "limit of 20"),
    ("id, position, kp, kd)", "id, position, kp, kd / 2)", "units", "torque that it was told"),
    ("id, position, kp, kd)", "id, position + 0.01, kp, kd)", "whole_turns", "pulled"),
    (" and data == seal(data[:-4])", "", "noise", "believed"),
    (
        "    return None\n\n\nclass",
        '    return Reading(0, 0, 0, 0, 0, "")\n\n\nclass',
        "bad_ids",
        "",
    ),
    ('f"error {error}" if error', '"" if error', "motor_errors", "it reported ''"),
    ("18_000_000", "45_000_000", "gaps", "would come too late"),
    ("18_000_000", "3_000_000", "slow_replies", "blamed the motors"),
    ("(more := port.read(deadline))", "[more := port.read(0)]", "scan", "it spins"),
    ("return Reading(*state", "return Reading(1 / 0, *state", "units", "ZeroDivisionError"),
]


@pytest.fixture
def use(monkeypatch):
    def put_on_path(folder):
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)

    yield put_on_path
    load_protocol.cache_clear()
    sys.modules.pop("acme", None)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    source, site = tmp_path_factory.mktemp("olaf-acme"), tmp_path_factory.mktemp("site")
    for name, text in FILES.items():
        (source / name).write_text(text)
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-cache-dir", *offline]
    subprocess.run([*pip, "--target", site, source], check=True)
    return site


def offer(folder, package, points, **modules):
    """What pip would leave of a package."""
    (info := folder / f"{package}-1.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {package}\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[olaf.protocols]\n{points}\n")
    for name, code in modules.items():
        (folder / f"{name}.py").write_text(code)


def test_the_example_installs_and_conforms(installed, use, capsys):
    use(installed)
    assert cli.main(["conform", "acme", "--json"]) == 0, capsys.readouterr().out
    checks = json.loads(capsys.readouterr().out)["checks"]
    assert [each["check"] for each in checks if each["passed"]] == list(CHECKS)
    assert all(f"`{name}`" in PAGE for name in CHECKS)


def test_the_example_gets_the_first_day_s_commands(
    installed, use, seated, workshop, tmp_path, capsys, monkeypatch
):
    use(installed)
    assert cli.main(["wire", "--protocol", "acme", "--wiring", str(tmp_path / "first.yaml")]) == 0
    assert "jaw 25" in capsys.readouterr().out
    bench = Bench(load_wiring(load_character(OLAF), tmp_path / "first.yaml"), seated[1])
    shop = workshop(bench.power_up() | {"imu": WitMotionEmulator()}, bench.shafts, ["neck_yaw"])
    wiring = ("--wiring", bench.write(tmp_path, shop.ports), "--json")
    found = shop.olaf("scan", "--protocol", "acme", shop.ports["body"], "--json").json
    assert [row["id"] for row in found["actuators"]] == list(range(1, 26))
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n"))
    assert shop.olaf("calibrate", "neck_yaw", "--keep-directions", *wiring).status == 0
    doctor = shop.olaf("doctor", *wiring)
    assert doctor.status == 0, doctor.out
    assert not shop.mechanics.driven
    assert shop.olaf("jog", "neck_yaw", *wiring).json["followed"]
    assert shop.mechanics.driven == {"neck_yaw"}


@pytest.mark.parametrize(("sound", "unsafe", "name", "words"), UNSAFE, ids=range(len(UNSAFE)))
def test_an_unsafe_driver_fails(use, tmp_path, sound, unsafe, name, words):
    assert FILES["acme.py"].count(sound) == 1
    offer(tmp_path, "unsafe", "unsafe = acme:ACME", acme=FILES["acme.py"].replace(sound, unsafe))
    use(tmp_path)
    with pytest.raises(Breach) as breach:
        check("unsafe", name)
    assert words in str(breach.value)


def test_a_failed_check_is_explained_and_exits_1(use, tmp_path, capsys):
    code = FILES["acme.py"].replace("found = {", "found = 1 / 0, {")
    offer(tmp_path, "unsafe", "unsafe = acme:ACME", acme=code)
    use(tmp_path)
    assert cli.main(["conform", "unsafe", "--only", "scan", "gaps"]) == 1
    assert re.search(r"division by zero \(.*acme.py, line.*1 of 2", capsys.readouterr().out, re.S)
    master, far_end = os.openpty()
    assert cli.main(["scan", os.ttyname(far_end), "--protocol", "unsafe"]) == 2
    assert "the driver 'unsafe' failed in its scan" in capsys.readouterr().err
    os.close(master), os.close(far_end)


def test_broken_plugins_are_named_and_break_no_other(use, tmp_path, capsys):
    odd = FILES["acme.py"].replace("sector=math.tau", "sector=0")
    points = "lost = absent:X\nquits = quits:X\nnumber = math:pi\nodd = acme:ACME\ntwice = math:e"
    offer(tmp_path, "shoddy", points, quits="raise SystemExit(3)", acme=odd)
    offer(tmp_path, "rival", "twice = math:pi")
    offer(tmp_path, "garbled", "a line with no equals sign")
    use(tmp_path)
    assert cli.main(["protocols", "--json"]) == 1
    out, err = capsys.readouterr()
    errors = {row["name"]: row["error"] for row in json.loads(out)["protocols"]}
    assert errors["feetech"] == errors["dynamixel"] == errors["unitree-go"] == ""
    assert "'lost' of shoddy 1 (absent:X) is broken: ModuleNotFoundError" in errors["lost"]
    assert "SystemExit" in errors["quits"]
    assert "it is a float" in errors["number"]
    assert "sector must be positive" in errors["odd"]
    assert "rival 1" in errors["twice"] and "shoddy 1" in errors["twice"]
    assert "package garbled" in err
    assert cli.main(["scan", "/dev/null", "--protocol", "lost"]) == 2
    assert errors["lost"] in capsys.readouterr().err
