"""Against frames that the maker's own library made or read."""

import json
from pathlib import Path

import pytest

from olaf_unitree.drives import A1_DRIVE, GO_DRIVE

VECTORS = Path(__file__).parents[4] / "shared" / "vectors"
# The file, the gear ratio, and the maker's factors on kp and kd.
MAKERS = {
    GO_DRIVE.model: ("unitree_go_m8010.json", 6.33, 1, 1),
    A1_DRIVE.model: ("unitree_a1.json", 9.1, 1 / 26.07, 100),
}
both = pytest.mark.parametrize("drive", [GO_DRIVE, A1_DRIVE], ids=["go", "a1"])


def vectors(drive, key):
    path = VECTORS / MAKERS[drive.model][0]
    if not path.exists():
        pytest.skip("the frames from the maker's library are not here")
    return json.loads(path.read_text())[key]


def encode(drive, rotor):
    _, gear, kp_factor, kd_factor = MAKERS[drive.model]
    return drive.command(
        rotor["id"],
        rotor["mode"],
        position=float(rotor["q_rad"]) / gear,
        kp=float(rotor["kp"]) * gear**2 / kp_factor,
        kd=float(rotor["kd"]) * gear**2 / kd_factor,
        speed=float(rotor["dq_rad_s"]) / gear,
        torque=float(rotor["tau_nm"]) * gear,
    )


@both
def test_commands_in_range_match_the_maker_s(drive):
    in_range = [each for each in vectors(drive, "commands") if each["kind"] == "in_range"]
    assert len(in_range) == 24
    for each in in_range:
        counts = tuple(each["raw"][key] for key in ("id", "mode", "tau", "dq", "q", "kp", "kd"))
        assert drive.layout.pack_command(counts).hex() == each["hex"]
        assert drive.layout.unpack_command(bytes.fromhex(each["hex"])) == counts
        # The maker rounds to float32, and takes a turn as 6.2832 rad.
        allowed = (0, 0, 1, 1, 1 + 2.4e-6 * abs(counts[4]), 1, 1)
        ours = drive.layout.unpack_command(encode(drive, each["input"]))
        for mine, theirs, slack in zip(ours, counts, allowed, strict=True):
            assert abs(mine - theirs) <= slack, each["name"]


@both
def test_what_the_maker_wraps_clamps_or_sends_as_nan_is_refused(drive):
    others = [each for each in vectors(drive, "commands") if each["kind"] != "in_range"]
    assert len(others) >= 14
    for each in others:
        with pytest.raises(ValueError, match=drive.model):
            encode(drive, each["input"])


@both
def test_replies_read_as_the_maker_reads_them_unless_they_are_bad(drive):
    gear = MAKERS[drive.model][1]
    for each in vectors(drive, "replies"):
        reply = drive.layout.unpack_reply(bytes.fromhex(each["hex"]))
        assert (reply is not None) == each["driver_should_accept"], each["name"]
        if reply is not None:
            id, mode, torque, speed, position, celsius, error = reply
            ours = {"id": id, "mode": mode, "temp_c": celsius, "error": error}
            ours["tau_nm"] = torque / drive.torque / gear
            ours["dq_rad_s"] = speed / drive.speed * gear
            ours["q_rad"] = position / drive.position * gear
            assert ours == pytest.approx({key: each["sdk_decoded"][key] for key in ours}, rel=3e-6)


@pytest.mark.parametrize(("drive", "counts"), [(GO_DRIVE, (798, 19)), (A1_DRIVE, (23, 741))])
def test_joint_gains_become_the_maker_s_counts(drive, counts):
    assert drive.layout.unpack_command(drive.command(0, drive.run, 0, 25, 0.6))[5:] == counts
